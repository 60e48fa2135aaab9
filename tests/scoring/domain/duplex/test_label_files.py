import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from challenge.common.problems import Report
from challenge.protocol import load_protocol
from scoring.domain.duplex.label_files import ContentTags
from scoring.domain.evidence import compute_results


def read(*records, name="run/dev_cn/folder/x_content_tags.jsonl"):
    report, text = Report(), "\n".join(map(json.dumps, records))
    return list(ContentTags().read(text, name, load_protocol("humdial-track2"), report)), report


@pytest.mark.parametrize(
    ("key", "task", "item"),
    [
        ("Follow-up Questions_0006_0005_add", "ask", "0006_0005_add"),
        ("Third-party Speech_after_0001_0002", "others_talk_to_user_after", "0001_0002"),
        ("Speech_Directe_at_Others_0001_0002", "talk_to_others", "0001_0002"),
        ("talk_to_others_0001_0002_add", "talk_to_others", "0001_0002_add"),
    ],
)
def test_a_key_names_scenario_and_item_and_the_path_the_language(key, task, item):
    (verdict,), _ = read({"key": key, "behaviour": ["C_RESUME"]})
    assert (verdict.language, verdict.task, verdict.item_key) == ("zh", task, item)
    assert verdict.scores == {"behaviour": "C_RESUME"}


def test_each_bad_line_is_named():
    verdicts, report = read(
        {"key": "ask_1", "behavior": " c_respond"},
        {"key": "nothing_1", "behaviour": ["C_RESUME"]},
        {"key": "ask_2", "behaviour": 5},
        {"key": "ask_3", "behaviour": ["C_RESUME", "C_UNKNOWN"]},
        {"key": "pause_1", "behaviour": ["C_RESUME"]},
        {"key": "ask_4", "behaviour": []},
    )
    assert [verdict.scores for verdict in verdicts] == [{"behaviour": "C_RESPOND"}, {"behaviour": "C_RESUME"}, {}]
    assert ([each.line for each in report.errors], [each.line for each in report.warnings]) == ([2, 3], [4, 5])


values = st.recursive(st.none() | st.integers() | st.text() | st.just("ask_1"), st.lists, max_leaves=3)


@given(st.dictionaries(st.sampled_from(["key", "behaviour", "behavior"]), values))
def test_any_line_gives_a_verdict_or_a_problem(record):
    verdicts, report = read(record)
    assert verdicts or report.problems


def test_imported_labels_replace_the_estimates(measured, humdial, tmp_path):
    for scenario, label in [("Follow-up Questions", "C_UNKNOWN"), ("deny", "C_RESPOND"), ("backchannel", "C_RESUME")]:
        file = tmp_path / "en" / scenario / f"{scenario}_content_tags.json"
        file.parent.mkdir(parents=True)
        file.write_text(json.dumps({"key": f"{scenario}_0001_0001", "behaviour": [label]}))
        file.with_name(f"{scenario}_all.json").write_text('{\n "average_RESPOND_score": 0.5\n}')
    assert humdial("import", "verdicts", measured.slug, tmp_path, "--team", "Attentive").exit_code == 0
    standing = compute_results(measured).standing("Attentive")
    assert (standing.figure("interruption").value, standing.final, standing.provisional) == (50, 80, False)
