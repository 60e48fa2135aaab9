"""Ratings stay with the reply, the team and the rater that they were given for."""

import pytest
from django.core.files.storage import default_storage

from annotation.domain.exchange.imports import import_ratings
from annotation.domain.exchange.jobs import queue_kit
from annotation.domain.exchange.kits import withdraw_kit
from annotation.domain.panel.invitations import add_rater
from annotation.domain.tables.choices import Choices
from annotation.models import ProblemReport, Rater
from challenge.common.problems import InputError
from challenge.domain.departures import disqualify_team
from challenge.jobs.execution import run_due_jobs
from tests.fixtures.exchange import (
    FIRST_SCORE,
    PROBLEM,
    SECOND_SCORE,
    correct_first_reply,
    counted,
    make_kit,
    workbooks_of,
)
from tests.fixtures.studies import D2, D3, add_team, make_study

pytestmark = pytest.mark.django_db
HEADER = f"rater,system,item,{D2}\n"
OLD_FILE = f"{HEADER}Ann,Aurora,en-dialogue-0,1\nAnn,Aurora,en-dialogue-1,4\nAnn,Basalt,en-dialogue-0,3"


@pytest.fixture
def study():
    return make_study(teams=2, items=2)


@pytest.mark.parametrize("imported_before", [True, False])
def test_an_old_file_does_not_rate_a_corrected_reply(study, take, imported_before):
    if imported_before:
        take(OLD_FILE)
    correct_first_reply(study)
    imported = take(OLD_FILE)
    assert counted(study) == [("Aurora", "en-dialogue-1", 4), ("Basalt", "en-dialogue-0", 3)]
    assert str(imported.summary).endswith("Held back: 1.")
    assert "r.csv:2: Held back: the reply of Aurora to en/task3/en-dialogue-0" in str(imported.warnings[-1])


def test_the_command_is_told_which_version_was_rated(study, humdial, tmp_path):
    correct_first_reply(study)
    (tmp_path / "r.csv").write_text(OLD_FILE)

    def run(version):
        return humdial("import", "ratings", study.challenge.slug, tmp_path / "r.csv", "--version", version)

    assert "Aurora has no version “3”" in run("3").stderr
    assert "since been replaced: 1" in run("1").stderr
    assert (len(counted(study)), study.ratings.count()) == (2, 3)
    assert run("Aurora=2").stdout.startswith("Ratings added: 1, corrected: 0, unchanged: 2.")
    assert counted(study)[0] == ("Aurora", "en-dialogue-0", 1)
    disqualify_team(study.challenge.teams.get(name="Aurora"), "Two accounts.")
    (tmp_path / "r.csv").write_text(f"{HEADER}Ann,Basalt,en-dialogue-1,2")
    assert run("current").stdout.startswith("Ratings added: 1,")


def filled_kit(study, path, problem=None):
    (workbook,) = workbooks_of(make_kit(study, [add_rater(study.challenge, "Ann", "en")]))
    for row in range(2, 6):
        for column, value in [(FIRST_SCORE, 4), (SECOND_SCORE, 4), (PROBLEM, problem and problem[row - 2])]:
            workbook.worksheets[1].cell(row, column, value)
    workbook.save(path)
    return path


def test_an_old_kit_names_the_reply_that_changed_and_never_rates_the_new_one(study, tmp_path):
    sheet = filled_kit(study, tmp_path / "k.xlsx")
    correct_first_reply(study)
    imported = import_ratings(study, sheet, versions=["2"])
    assert (imported.added, imported.held_back) == (6, 2)
    assert "The reply of Aurora to en/task3/en-dialogue-0 has been replaced" in str(imported.warnings[0])
    assert import_ratings(study, sheet, versions=["1"]).added == 2
    assert len(counted(study)) == 6


@pytest.mark.parametrize("notes", [["no", "No.", "OK"], ["没有", "无问题", 0], [False, "no problem", "N/A"]])
@pytest.mark.parametrize("problem", ["no sound", "missing"])
def test_saying_that_there_is_no_problem_files_none(study, tmp_path, notes, problem):
    import_ratings(study, filled_kit(study, tmp_path / "k.xlsx", [*notes, problem]))
    assert [report.note for report in ProblemReport.objects.all()] == [problem]


def test_a_kits_zip_goes_once_no_sheet_is_out(study, member, client_of, django_capture_on_commit_callbacks):
    raters = [add_rater(study.challenge, name, "en") for name in ("Ann", "Bo")]
    job = queue_kit(study, raters, by=None)
    run_due_jobs()
    job.refresh_from_db()
    for rater in raters:
        assert default_storage.exists(job.result["file"])
        with django_capture_on_commit_callbacks(execute=True):
            withdraw_kit(study, rater)
    address = f"/c/{study.challenge.slug}/studies/{study.pk}/exchange/kits/{job.pk}/"
    assert "This kit is no longer kept" in client_of(member(study.challenge)).get(address, follow=True).text


def test_teams_whose_names_differ_only_in_width_keep_their_own_ratings(study, take):
    for name in ("星火(A)", "星火（A）"):
        add_team(study.challenge, name)
    take(f"{HEADER}Ann,星火(A),en-dialogue-0,1\nAnn,星火（A）,en-dialogue-0,5")
    take(f"rater,wav,{D2}\nAnn,星火(A)/en-dialogue-1.wav,2\nAnn,星火（A）/en-dialogue-1.wav,4")
    assert [(team, score) for team, _, score in counted(study)] == [
        *(("星火(A)", 1), ("星火(A)", 2), ("星火（A）", 5), ("星火（A）", 4))
    ]
    with pytest.raises(InputError, match=r"r\.csv:2: “星火\(a\)” could mean any of"):
        take(f"{HEADER}Ann,星火(a),en-dialogue-0,1")


def test_a_name_that_two_raters_have_is_not_guessed(study, take):
    Rater.objects.bulk_create(Rater(challenge=study.challenge, name=name, language="en") for name in ("Li", "LI"))
    with pytest.raises(InputError, match="“li” could mean any of"):
        take(f"{HEADER}li,Aurora,en-dialogue-0,1")
    take(f"{HEADER}Li,Aurora,en-dialogue-0,1")
    assert study.ratings.get().rater.name == "Li"


@pytest.mark.parametrize(
    ("table", "choices"),
    [
        (
            "session_uuid,age,trial_id,stimuli_rating,stimuli\nAnn,30,en-dialogue-1,4,basalt",
            Choices({"stimuli_rating": f"score:{D3}"}),
        ),
        (
            "HITId,WorkerId,AssignmentStatus,Input.url,Answer.naturalness,Answer.effort\n"
            "h,Ann,Approved,https://aurora.org/Basalt/en-dialogue-1.wav?sig=1,4,2\n"
            "h,Bo,Rejected,https://aurora.org/Basalt/en-dialogue-1.wav?sig=1,1,2",
            Choices(),
        ),
        (
            "annotation_id,annotator,audio,id,lead_time,naturalness\n"
            '9,1,/data/upload/4/0a1b2c3d-basalt_en-dialogue-1.wav,41,7.6,"[{""rating"": 4}]"',
            Choices(),
        ),
        (
            f"rater,system,item,{D3}\nAnn,Basalt,en-dialogue-1,4\nAnn,Aurora,en-dialogue-1,-99",
            Choices(missing=("-99",)),
        ),
    ],
)
def test_tools_exports_find_their_clips(study, take, table, choices):
    take(table, choices=choices)
    assert counted(study) == [("Basalt", "en-dialogue-1", 4)]
    assert study.ratings.get().dimension == D3


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        (f"{HEADER}Ann,Basalt,en-dialogue-1,-99", "--missing=-99"),
        (f"rater,wav,{D2}\nAnn,aurora_vs_basalt/en-dialogue-1.wav,4", "not named after exactly one team"),
        (f"rater,system,{D2}\nAnn,Basalt,4", "--item-column"),
        ("session_uuid,trial_id,stimuli_rating,stimuli\nAnn,en-dialogue-1,4,Basalt", "stimuli_rating=DIMENSION"),
    ],
)
def test_a_refusal_names_what_settles_it(take, table, cause):
    with pytest.raises(InputError, match=cause):
        take(table)
