import io
import zipfile
from collections import Counter
from itertools import product

import pytest

from annotation.domain.exchange.imports import import_ratings
from annotation.domain.exchange.kits import withdraw_kit
from annotation.domain.panel.clips import requeue_clip
from annotation.domain.panel.invitations import add_rater, remove_rater
from annotation.domain.rating.desk import open_desk
from annotation.domain.ratings import counting_ratings
from annotation.models import Assignment, Kind, ProblemReport
from challenge.common.problems import InputError
from challenge.jobs.execution import run_due_jobs
from challenge.models import Response
from tests.fixtures import studies
from tests.fixtures.exchange import CODE, FIRST_SCORE, PROBLEM, SECOND_SCORE, make_kit, workbooks_of
from tests.fixtures.studies import D2, D3, make_study

pytestmark = pytest.mark.django_db


def assignment_in(sheet, row):
    return Assignment.objects.get(token=sheet.cell(row, CODE).value.removeprefix("clip-"))


@pytest.fixture
def send_back(tmp_path):
    def save_and_import(study, workbook):
        workbook.save(tmp_path / "filled.xlsx")
        return import_ratings(study, tmp_path / "filled.xlsx")

    return save_and_import


def test_nothing_in_a_kit_tells_a_team():
    study = make_study(teams=2, items=2)
    tagged = studies.stored(studies.tone(tag="Aurora"))
    Response.objects.update(content={"replies": ["This is Aurora.", "Basalt here."]}, audio={"reply": tagged})
    kit = make_kit(study, [add_rater(study.challenge, "../Ann", "en")])
    assert all(name.startswith("01-Ann/") for name in kit.namelist())
    assert sum("/replies/" in name for name in kit.namelist()) == 4
    assert len({member.date_time for member in kit.infolist()}) == 1

    sheet = zipfile.ZipFile(io.BytesIO(kit.read("01-Ann/01-Ann.xlsx")))
    everything = b"".join(each.read(name) + name.encode() for each in (kit, sheet) for name in each.namelist())
    assert b"Trouble 0." in everything
    assert not any(secret.encode() in everything for secret in ("Aurora", "Basalt", tagged["sha256"], "en-dialogue"))


def test_filled_sheets_land_on_the_right_clips_and_checks_stay_out_of_the_scores(tmp_path):
    # Each rater has five real clips, and the first gold clip comes after four at the latest.
    study = make_study(teams=2, items=5, languages=("zh",), ratings_per_clip=2, gold_percent=25)
    raters = [add_rater(study.challenge, name, "zh") for name in ("张三", "李四", "王五", "赵六")]
    with zipfile.ZipFile(tmp_path / "back.zip", "w") as back:
        for number, workbook in enumerate(workbooks_of(make_kit(study, raters))):
            sheet = workbook.worksheets[1]
            for row in range(2, sheet.max_row + 1):
                sheet.cell(row, FIRST_SCORE, 5 if assignment_in(sheet, row).clip.team.name == "Aurora" else 2)
                sheet.cell(row, SECOND_SCORE, "3分")
            workbook.save(data := io.BytesIO())
            back.writestr(f"done/{number}.xlsx", data.getvalue())

    assert import_ratings(study, tmp_path / "back.zip").warnings == []
    counted = Counter(counting_ratings(study).values_list("clip__team__name", "dimension", "score"))
    assert counted == {("Aurora", D2, 5): 10, ("Aurora", D3, 3): 10, ("Basalt", D2, 2): 10, ("Basalt", D3, 3): 10}
    assert study.ratings.filter(kind=Kind.GOLD).exists()
    assert import_ratings(study, tmp_path / "back.zip").added == 0


@pytest.mark.parametrize("language", ["en", "zh"])
def test_a_half_done_sheet_keeps_the_rest_reserved_and_its_notes_join_the_problem_queue(send_back, language):
    study = make_study(teams=1, items=4, languages=[language])
    rater = add_rater(study.challenge, "Ann", language)
    (workbook,) = workbooks_of(make_kit(study, [rater]))
    sheet = workbook.worksheets[1]
    for row, column, value in [(2, FIRST_SCORE, 4), (2, SECOND_SCORE, 4), (3, PROBLEM, "silent"), (4, FIRST_SCORE, 2)]:
        sheet.cell(row, column, value)
    imported = send_back(study, workbook)
    send_back(study, workbook)
    assert imported.added == 2
    assert "Clips not fully rated yet: 2" in str(imported.warnings[0])
    assert ProblemReport.objects.get().note == "silent"

    (again,) = workbooks_of(make_kit(study, [rater]))
    assert [cell.value for cell in again.worksheets[1]["B"][1:]] == [cell.value for cell in sheet["B"][3:]]


@pytest.mark.parametrize(
    ("row", "column", "value", "cause"),
    [
        (3, FIRST_SCORE, 7, r"\[Ratings\]:3: 7 is not on the scale"),
        (3, CODE, "clip-0123", "from no kit of this study"),
        (1, SECOND_SCORE, "Mine", "The column for Naturalness is missing"),
    ],
)
def test_a_spoilt_sheet_is_refused_whole(send_back, row, column, value, cause):
    study = make_study(teams=1, items=2)
    (workbook,) = workbooks_of(make_kit(study, [add_rater(study.challenge, "Ann", "en")]))
    for cell in [(2, FIRST_SCORE, 4), (2, SECOND_SCORE, 4), (row, column, value)]:
        workbook.worksheets[1].cell(*cell)
    with pytest.raises(InputError, match=cause):
        send_back(study, workbook)
    assert not study.ratings.exists()


def test_a_kits_clips_go_to_nobody_else_until_it_is_withdrawn():
    study = make_study(teams=1, items=3, ratings_per_clip=1)
    contractor = add_rater(study.challenge, "Ann", "en")
    make_kit(study, [contractor], clips_each=2)
    colleague = studies.add_rater(study)
    assert len(studies.work(study, colleague)) == 1
    withdraw_kit(study, contractor)
    assert len(studies.work(study, colleague)) == 2


def test_a_sheet_that_is_out_can_always_come_back(send_back):
    study = make_study(teams=1, items=2)
    rater = studies.add_rater(study)
    (workbook,) = workbooks_of(make_kit(study, [rater]))
    with pytest.raises(InputError, match="has a kit's sheet"):
        remove_rater(rater, by=None)

    sheet = workbook.worksheets[1]
    sheet.cell(2, PROBLEM, "silent")
    send_back(study, workbook)
    requeue_clip(assignment_in(sheet, 2).clip, "It plays.", by=None)
    withdraw_kit(study, rater)
    assert [each.clip for each in open_desk(study, rater).in_hand] == [assignment_in(sheet, 3).clip]
    for row, column in product([2, 3], [FIRST_SCORE, SECOND_SCORE]):
        sheet.cell(row, column, 4)
    assert send_back(study, workbook).added == 4


def test_the_page_makes_a_kit_for_new_raters(member, client_of):
    study = make_study(teams=1, items=2)
    client, url = client_of(member(study.challenge)), f"/c/{study.challenge.slug}/studies/{study.pk}/exchange/"
    assert "at least one rater" in client.post(url, {"make_kit": "", "language": "en"}).text
    client.post(url, {"make_kit": "", "language": "en", "names": "Ann\nBo"})
    run_due_jobs()
    assert "Ann: 2 clips reserved" in client.get(url).text
    download = client.get(f"{url}kits/{study.challenge.jobs.get().pk}/")
    assert len(workbooks_of(zipfile.ZipFile(io.BytesIO(download.getvalue())))) == 2
