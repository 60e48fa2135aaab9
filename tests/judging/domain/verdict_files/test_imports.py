import json
import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from challenge.common.problems import InputError
from challenge.models import Item, Response
from judging.domain.judge_progress import judging_progress
from judging.domain.judges import make_official
from judging.domain.verdict_files.imports import import_verdicts
from judging.domain.verdicts import counting_verdicts
from judging.models import Verdict

TASK1 = {"Accuracy_Completeness": 5, "Depth_Granularity": 4, "Added_Value": 1}
TASK3 = {"textual_empathy_insight": 4, "vocal_empathy_congruence": 3, "audio_quality_naturalness": 2}
SUMMARY = {"final_scores": {"model": "Qwen3-Omni", "Overall_avg": 3}}


@pytest.fixture
def team(track1):
    return track1.teams.get(name="Aurora")


def keys(task, language="zh"):
    return list(Item.objects.filter(task=task, language=language).values_list("key", flat=True))


def line(key, scores):
    reasons = {f"{name}_reason": "情绪写得很准确" for name in scores}
    return {"dialogue_id": key, "scores": scores, "eval_result": {"scores": scores, "justification": reasons}}


def write(path, records, encoding="utf-8", newline="\n"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes("".join(json.dumps(each, ensure_ascii=False) + newline for each in records).encode(encoding))
    return path


@pytest.mark.parametrize(
    ("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n\r\n"), ("gbk", "\r\n"), ("utf-16", "\n")]
)
def test_the_scripts_output_counts_and_importing_it_again_changes_nothing(team, tmp_path, encoding, newline):
    file = write(tmp_path / "out.jsonl", [*(line(key, TASK1) for key in keys("task1")), SUMMARY], encoding, newline)
    assert import_verdicts(team, file).added == 3
    scores = [verdict.scores for verdict in counting_verdicts(team.challenge).values()]
    assert scores == [{"task1_d1": 5, "task1_d2": 3, "task1_d3": 1}] * 3
    assert (Verdict.objects.first().model, Verdict.objects.first().reasons["task1_d2"]) == (
        "Qwen3-Omni",
        "情绪写得很准确",
    )
    again = import_verdicts(team, file)
    assert (again.added, again.unchanged, Verdict.objects.count()) == (0, 3, 3)


@pytest.mark.parametrize("zipped", [False, True])
def test_a_folder_may_hold_other_files_and_failed_lines_stay_unscored(team, tmp_path, zipped):
    first, second, third = keys("task3")
    failures = [
        {"dialogue_id": second, "error": "timeout"},
        {"dialogue_id": third, "evaluated": False, "reason": "no turn"},
    ]
    write(tmp_path / "results/zh/t3.jsonl", [line(first, TASK3), *failures, SUMMARY])
    write(tmp_path / "results/zh/HD-Track1-T3.jsonl", [{"dialogue_id": first, "turns": []}])
    write(tmp_path / "results/en/t1.json", [line(keys("task1", "en")[0], TASK1)])
    if zipped:
        shutil.make_archive(tmp_path / "results", "zip", tmp_path / "results")
    imported = import_verdicts(team, tmp_path / ("results.zip" if zipped else "results"))
    assert (imported.added, [warning.line for warning in imported.warnings]) == (2, [2, 3])
    assert judging_progress(team.challenge).overall.failed == 2


def test_every_problem_is_named_by_line_and_nothing_is_stored(team, tmp_path):
    first, second, third = keys("task1")
    records = [
        line(first, TASK1),
        line("nobody", TASK1),
        line(second, {**TASK1, "Added_Value": 9}),
        line(third, {"Added_Value": 1}),
        line(first, {**TASK1, "Added_Value": 5}),
        line(third, {"Fluency": 1}),
        {"scores": TASK1},
    ]
    file = write(tmp_path / "out.jsonl", records)
    file.write_bytes(file.read_bytes() + b'{"dialogue_id": ')
    with pytest.raises(InputError) as raised:
        import_verdicts(team, file)
    problems = {problem.line: str(problem) for problem in raised.value.problems}
    causes = [
        "no item “nobody”",
        "“9” is not on",
        "no score for task1_d1",
        "other scores",
        "Fluency",
        "no dialogue_id",
        "JSON",
    ]
    assert sorted(problems) == list(range(2, 9))
    assert all("out.jsonl" in problems[number] and cause in problems[number] for number, cause in enumerate(causes, 2))
    assert not Verdict.objects.exists()


def test_the_language_comes_from_the_path_or_the_option_when_the_id_lacks_it(team, tmp_path):
    Item.objects.filter(key__in=[keys("task1")[0], keys("task1", "en")[0]]).update(key="d1")
    records = [line("d1", TASK1)]
    with pytest.raises(InputError, match="several languages"):
        import_verdicts(team, write(tmp_path / "a/b/out.jsonl", records))
    import_verdicts(team, write(tmp_path / "cn/out.jsonl", records))
    import_verdicts(team, tmp_path / "a/b/out.jsonl", language="en")
    assert [verdict.response.item.language for verdict in Verdict.objects.all()] == ["zh", "en"]


def test_a_judge_run_fills_the_gaps_and_the_page_says_that_judges_are_mixed(team, tmp_path, stand_in, run_judge):
    import_verdicts(team, write(tmp_path / "out.jsonl", [line(keys("task1")[0], TASK1)]))
    imported = Verdict.objects.get()
    run_judge(team.challenge)
    progress = judging_progress(team.challenge)
    assert counting_verdicts(team.challenge)[imported.response_id].id == imported.pk
    assert (progress.overall.waiting, progress.mixed_judges) == (0, ["Imported verdicts", "stand-in"])

    make_official(team.challenge, imported.judge)
    run_judge(team.challenge)
    assert list(counting_verdicts(team.challenge)) == [imported.response_id]


def test_verdicts_for_the_audit_leave_the_scores_alone(team, tmp_path, humdial):
    file = write(tmp_path / "out.jsonl", [line(keys("task1")[0], TASK1)])
    result = humdial("import", "verdicts", "Track I", file, "--team", "Aurora", "--audit-only", "--judge", "Gemini")
    assert "Verdicts added: 1." in result.stdout
    assert (Verdict.objects.get().judge.name, counting_verdicts(team.challenge)) == ("Gemini", {})


def test_track_twos_label_files_are_matched_by_scenario_and_language(track2, tmp_path):
    response = Response.objects.get(team__name="Jumpy", item__task="ask", item__language="zh")
    record = {"key": f"Follow-up Questions_{response.item.key}", "behaviour": ["C_RESPOND"]}
    write(tmp_path / "cn/Follow-up Questions/Follow-up Questions_content_tags.jsonl", [record])
    import_verdicts(response.team, tmp_path)
    assert {key: each.scores for key, each in counting_verdicts(track2).items()} == {
        response.pk: {"behaviour": "C_RESPOND"}
    }


NAMES = st.sampled_from(
    ["dialogue_id", "scores", "eval_result", "error", "evaluated", "final_scores", "justification", *TASK1]
)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(-1, 6) | st.floats() | st.text(max_size=4) | st.just(TASK1),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(NAMES, inner, max_size=4),
    max_leaves=6,
)


def test_any_file_is_imported_whole_or_refused_with_a_reason(team, tmp_path):
    valid = line(keys("task1")[0], TASK1)
    records = VALUES | st.dictionaries(NAMES, VALUES, max_size=3).map(lambda changes: {**valid, **changes})

    @settings(max_examples=settings().max_examples // 2)
    @given(st.lists(records.map(lambda record: json.dumps(record).encode()) | st.binary(max_size=8), max_size=3))
    def check(lines):
        (tmp_path / "out.jsonl").write_bytes(b"\n".join(lines))
        before = Verdict.objects.count()
        try:
            import_verdicts(team, tmp_path / "out.jsonl")
        except InputError as error:
            assert "out.jsonl" in str(error)
            assert Verdict.objects.count() == before
        assert all(set(verdict.scores.values()) <= {1, 3, 5} for verdict in counting_verdicts(team.challenge).values())

    check()
