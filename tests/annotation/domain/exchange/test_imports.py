import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from annotation.domain.exchange.imports import import_ratings
from annotation.domain.ratings import counting_ratings
from annotation.domain.studies import sync_clips
from annotation.models import Rating, Study
from challenge.common.problems import InputError
from challenge.jobs.execution import run_due_jobs
from challenge.models import Item, Response
from challenge.protocol import read_protocol_source
from tests.fixtures.panels import logged
from tests.fixtures.studies import D2, D3, make_challenge, make_study

pytestmark = pytest.mark.django_db
HEADER = "rater,system,item,language,dimension,score\n"


@pytest.fixture
def study():
    return make_study(teams=2, items=2, languages=("zh", "en"), state=Study.State.DRAFT)


def stored(study):
    fields = ("rater__name", "rater__language", "clip__team__name", "clip__item__key", "dimension", "score")
    return sorted(counting_ratings(study).values_list(*fields))


@pytest.mark.parametrize(
    "text",
    [
        f"{HEADER}张三,Aurora,zh-dialogue-1,zh,task3_d2,4\n张三,Aurora,zh-dialogue-1,zh,task3_d3,2",
        "rater,team,dialogue_id,vocal_empathy_congruence,audio_quality_naturalness\n张三,aurora,zh-dialogue-1,4,2",
        "评分员,队伍,对话编号,情感恰当性,自然度（1-5分）,备注\n张三,Aurora,zh-dialogue-1,4,2,还行",
        "rater,team,item,情感恰当性得分,Naturalness score\n张三,Aurora,zh-dialogue-1,4,2",
    ],
)
def test_usual_tables_are_imported_and_unknown_raters_created(study, take, text):
    imported = take(text)
    who = ("张三", "zh", "Aurora", "zh-dialogue-1")
    assert stored(study) == [(*who, D2, 4), (*who, D3, 2)]
    assert (imported.added, imported.new_raters, imported.warnings) == (2, 1, [])


def test_importing_again_changes_nothing_and_a_changed_score_supersedes(study, take):
    take(f"{HEADER}Ann,Aurora,en-dialogue-0,en,{D2},4")
    assert take(f"{HEADER}ann,Aurora,en-dialogue-0,en,{D2},4").unchanged == 1
    assert take(f"{HEADER}Ann,Aurora,en-dialogue-0,en,{D2},5").superseded == 1
    assert list(Rating.objects.order_by("pk").values_list("score", "current")) == [(4, False), (5, True)]
    assert logged(study) == ["ratings.imported"] * 2


def test_a_sheet_that_came_back_in_another_format_is_named(study, tmp_path):
    for name in ("ann.csv", "bo.ods", "clip.wav"):
        (tmp_path / name).write_text(f"{HEADER}Ann,Aurora,en-dialogue-0,en,{D2},4")
    assert [warning.file for warning in import_ratings(study, tmp_path).warnings] == ["bo.ods"]


def test_crowd_ids_that_differ_only_in_case_are_different_raters(study, take):
    table = f"{HEADER}xK4,Aurora,en-dialogue-0,en,{D2},4\nXk4,Aurora,en-dialogue-0,en,{D2},2"
    assert (take(table).new_raters, take(table).unchanged) == (2, 2)
    assert "“Xk4” and “xK4” were taken for two raters" in str(take(table).warnings[0])


def test_a_stray_full_stop_that_makes_a_second_rater_is_warned_of(study, take):
    table = f"{HEADER}Ann,Aurora,en-dialogue-0,en,{D2},4\nAnn.,Basalt,en-dialogue-0,en,{D2},2"
    assert "“Ann.” and “Ann” were taken for two raters" in str(take(table).warnings[0])


def test_rows_for_penalised_replies_and_judged_dimensions_are_reported_and_left_out(study, take):
    Response.objects.filter(team__name="Basalt").update(faults=["wrong_language"])
    sync_clips(study)
    imported = take("rater,system,item,task3_d1,task3_d2\nAnn,Aurora,en-dialogue-0,3,4\nBo,Basalt,en-dialogue-0,3,5")
    assert stored(study) == [("Ann", "en", "Aurora", "en-dialogue-0", D2, 4)]
    assert [str(warning) for warning in imported.warnings] == [
        "r.csv:2: Raters do not score task3_d1 in this study, so it was left out. Scores affected: 2.",
        "r.csv:3: The reply of Basalt to en-dialogue-0 is penalised, so its ratings were left out.",
    ]
    assert study.challenge.raters.count() == 1


def test_one_bad_row_stops_the_import_and_every_problem_is_named(study, take):
    rows = [
        f"Ann,Aurora,en-dialogue-0,en,{D2},4",
        f"Ann,Aurora,en-dialogue-0,en,{D2},3",
        f"Ann,Nobody,en-dialogue-0,en,{D2},4",
        f"Ann,Aurora,en-dialogue-0,zh,{D2},4",
        f"Ann,Aurora,en-dialogue-1,en,{D2},4.5",
        "Ann,Aurora,en-dialogue-1,en,charm,4",
    ]
    with pytest.raises(InputError) as caught:
        take(HEADER + "\n".join(rows))
    causes = [
        "another score at r.csv:2",
        "No team is named",
        "has no item",
        "4.5 is not on the scale",
        "not a dimension",
    ]
    for line, (problem, cause) in enumerate(zip(caught.value.problems, causes, strict=True), start=3):
        assert problem.line == line
        assert cause in str(problem)
    assert not Rating.objects.exists()
    assert not study.challenge.raters.exists()


def test_ids_shared_by_languages_need_a_language_unless_the_rater_has_one(study, take):
    Item.objects.filter(key__endswith="-0").update(key="0007")
    with pytest.raises(InputError, match="Add a column “language”"):
        take(f"rater,system,item,{D2}\nAnn,Aurora,7,4")
    take(f"{HEADER}Ann,Aurora,0007,en,{D2},4")
    take(f"rater,system,item,{D2}\nAnn,Basalt,7,2")
    assert stored(study) == [("Ann", "en", "Aurora", "0007", D2, 4), ("Ann", "en", "Basalt", "0007", D2, 2)]


def test_the_command_says_what_it_did_or_why_not(study, humdial, tmp_path):
    (file := tmp_path / "r.tsv").write_text(f"rater\tsystem\titem\t{D3}\nAnn\tAurora\ten-dialogue-0\t5")
    assert humdial("import", "ratings", study.challenge.name, file).stdout.startswith("Ratings added: 1,")
    file.write_text("rater,system,item,score\nAnn,Aurora,en-dialogue-0,5")
    refused = humdial("import", "ratings", study.challenge.name, file)
    assert refused.exit_code == 1
    assert "r.tsv:2: Add a column “dimension”" in refused.stderr


def test_a_protocol_without_raters_is_refused_and_gains_no_study(humdial, tmp_path):
    challenge = make_challenge(read_protocol_source("humdial-track2"))
    (tmp_path / "r.csv").write_text(HEADER)
    assert "Raters score nothing" in humdial("import", "ratings", challenge.slug, tmp_path / "r.csv").stderr
    assert not challenge.studies.exists()


def test_the_page_imports_several_files_as_one_job(study, member, client_of, settings, tmp_path):
    settings.HUMDIAL_UPLOADS = tmp_path
    client, url = client_of(member(study.challenge)), f"/c/{study.challenge.slug}/studies/{study.pk}/exchange/"

    def upload(*scores):
        texts = [f"{HEADER}Rater {n},Aurora,en-dialogue-0,en,{D2},{score}" for n, score in enumerate(scores)]
        client.post(url, {"files": [SimpleUploadedFile("sheet.csv", text.encode()) for text in texts]})
        run_due_jobs()
        return client.get(url).text

    assert "2-sheet.csv:2" in upload(4, 9)
    assert stored(study) == []
    assert "Ratings added: 2," in upload(4, 5)
