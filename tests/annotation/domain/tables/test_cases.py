"""Made-up tables in layouts that people really have. The alphas are those of the `krippendorff` package."""

import re
from pathlib import Path

import pytest

from annotation.domain.tables.reader import read_ratings

CASES = Path(__file__).parent / "cases"


def means(group):
    return {system["system"]: system["mean"] for system in group["systems"]}


@pytest.mark.parametrize(
    ("file", "options", "figures", "system_means", "said"),
    [
        (
            "webmushra.csv",
            [],
            {"ratings": 36, "clips": 9, "alpha_interval": 0.975771},
            {"reference": 99.916667, "C1": 63.583333, "anchor35": 17.25},
            "rater = session_uuid, system = rating_stimulus, item = trial_id, score = rating_score",
        ),
        (
            "no-item-column.csv",
            [],
            {"ratings": 36, "alpha_ordinal": None},
            {"Maple": 3.75, "Birch": 3.25, "Alder": 1.5},
            "the clips cannot be told apart",
        ),
        (
            "mturk-batch.csv",
            [],
            {"ratings": 24, "raters": 3, "clips": 8, "alpha_ordinal": 0.775690, "dimension": "naturalness"},
            None,
            "Rejected assignments were left out: 5",
        ),
        (
            "mturk-several-clips.csv",
            [],
            {"ratings": 27, "raters": 3, "clips": 9, "alpha_ordinal": 0.705840},
            None,
            "item = Answer.qN_url",
        ),
        (
            "labels.csv",
            [],
            {"ratings": 30, "alpha_nominal": 0.737557, "exact": 0.866667, "alpha_ordinal": None, "ac2_quadratic": None},
            None,
            "score = rating",
        ),
        (
            "labelstudio-metadata.csv",
            [],
            {"dimension": "naturalness", "ratings": 24, "clips": 8, "alpha_ordinal": 0.271127},
            None,
            "Not used: annotation_id, created_at, id, lead_time, updated_at",
        ),
        ("row-id-as-item.csv", [], {"clips": 8, "alpha_ordinal": 0.513971}, None, "“id” differs on every row"),
        ("row-id-as-item.csv", ["--item-column", "WAV"], {"alpha_ordinal": 0.513971}, None, "item = wav"),
        ("row-id-as-item.csv", ["--item-column", "id"], {"clips": 24}, None, "No clip has two ratings"),
        (
            "missing-code.csv",
            ["--missing", "-99"],
            {"ratings": 28, "alpha_ordinal": 0.603469},
            {"Maple": 4.461538, "Birch": 3.133333},
            "skipped: 2",
        ),
    ],
)
def test_each_case_gives_its_figures_and_says_how_it_was_read(run, file, options, figures, system_means, said):
    result = run(CASES / file, *options)
    (group,) = result["groups"]
    assert {key: group[key] for key in figures} == pytest.approx(figures, abs=1e-6)
    assert system_means is None or means(group) == pytest.approx(system_means, abs=1e-6)
    assert said in result["stderr"]
    assert result["columns"][0]["rater"] in (CASES / file).read_text().splitlines()[0]


@pytest.mark.parametrize(("old", "new"), [("AssignmentStatus", "Assignment status"), (r"Answer\.|Input\.", "")])
def test_rejected_work_stays_out_of_a_batch_whose_headings_were_tidied(run, old, new):
    (group,) = run(re.sub(old, new, (CASES / "mturk-batch.csv").read_text()))["groups"]
    assert (group["ratings"], group["alpha_ordinal"]) == (24, pytest.approx(0.775690, abs=1e-6))


def test_a_code_for_missing_is_refused_with_the_options_that_settle_it(run):
    refused = run(CASES / "missing-code.csv")
    assert refused["groups"] is None
    assert all(part in refused["stderr"] for part in ("missing-code.csv:6", "--missing=-99", "--scale"))
    assert run(CASES / "missing-code.csv", "--scale", "-99..5")["groups"][0]["ratings"] == 30


@pytest.mark.parametrize("file", ["labels.csv", "no-item-column.csv"])
def test_the_text_shows_them_too(humdial, file):
    assert "Exact agreement" in humdial("agreement", CASES / file).stdout


@pytest.mark.parametrize("spelling", ["NaN", "nan", "-nan", "#N/A", "<NA>", "NULL", "None", "#DIV/0!", "ＮａＮ", ""])
def test_score_takes_nan_for_an_empty_cell(run, spelling):
    table = (CASES / "score-nan.csv").read_text().replace("NaN", spelling)
    result = run(table, "--protocol", "humdial-track1", command="score")
    assert {row["team"]: row["final"] for row in result["leaderboard"]} == {"Maple": 4.18, "Alder": 2.95, "Birch": None}
    assert "Birch has no final" in result["stderr"]
    assert result["columns"]["task1_d1"] == "task1_d1"


def test_score_gives_one_system_a_final_with_the_anchors_of_2026(run):
    table = "team,interruption_zh,interruption_en,rejection_zh,rejection_en,delay\nSolo,81.8,76.8,74.5,69.8,1.260"
    assert "--anchors 2026" in run(table, "--protocol", "humdial-track2", command="score")["stderr"]
    (row,) = run(table, "--protocol", "humdial-track2", "--anchors", "2026", command="score")["leaderboard"]
    assert row["final"] == 76.6


def test_a_row_of_totals_does_not_hide_webmushras_listeners(tmp_path):
    clean = CASES / "webmushra.csv"
    (tmp_path / "r.csv").write_text(clean.read_text() + "Total,,,,,,2000,,\n")
    with_total, without = ({row.rater for row in read_ratings(path).rows} for path in (tmp_path / "r.csv", clean))
    assert with_total == without
