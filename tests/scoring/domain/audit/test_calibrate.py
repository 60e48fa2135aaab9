import json

import pytest

HEADER = "rater,system,item,language,dimension,score,kind\n"
MEASURES = [
    "clips",
    "bias",
    "mae",
    "pearson",
    "spearman",
    "kendall",
    "quadratic_kappa",
    "system_spearman",
    "system_kendall",
]


def test_it_matches_independent_libraries_on_hanna(humdial, reference_data):
    expected = json.loads((reference_data / "ratings/expected.json").read_text())["datasets"]["hanna.csv"]
    groups = json.loads(
        humdial("calibrate", reference_data / "ratings/hanna.csv", "--json", "--raters", "crowd").stdout
    )
    assert len(groups["groups"]) == 6 * 4
    for group in groups["groups"]:
        reference = expected[group["dimension"]]["judges"][group["judge"]]
        assert [group[name] for name in MEASURES] == pytest.approx([reference[name] for name in MEASURES], abs=1e-6)
        means = {team["system"]: team["judge_mean"] for team in group["teams"]}
        assert means == pytest.approx(reference["system_means"], abs=1e-6)
        for name, value in reference["alt_test"].items():
            assert group["alt_test"][name] == pytest.approx(value, abs=1e-6)


def test_a_tiny_table_gives_its_figures_and_no_conclusion(humdial, tmp_path):
    rows = "ann,A,1,en,d,2,human\ngpt,A,1,en,d,3,judge\ngpt,A,1,en,d,5,judge\n"
    (tmp_path / "t.csv").write_text(HEADER + rows)
    (group,) = json.loads(humdial("calibrate", tmp_path / "t.csv", "--json").stdout)["groups"]
    assert (group["bias"], group["spearman"], group["repeats"]["mae"]) == (1, None, 2)
    assert "Too few ratings to say" in humdial("calibrate", tmp_path / "t.csv").stdout


def test_rated_clips_that_the_judge_did_not_score_are_counted_in_a_warning(humdial, tmp_path):
    rows = "ann,A,1,en,d,2,human\ngpt,A,1,en,d,3,judge\nann,B,1,en,d,1,human\nann,B,1,en,other,1,human\n"
    (tmp_path / "t.csv").write_text(HEADER + rows)
    assert "gpt did not score some clips that people rated: B (1)." in humdial("calibrate", tmp_path / "t.csv").stderr


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("rater,system,item,score\nann,A,1,2\n", "kind"),
        (HEADER + "ann,A,1,en,d,2,human\n", "both kinds"),
        (HEADER + "ann,A,1,en,d,2,human\ngpt,A,2,en,d,3,judge\n", "No clip has both"),
    ],
)
def test_a_table_that_cannot_be_audited_is_refused_with_its_cause(humdial, tmp_path, table, cause):
    (tmp_path / "t.csv").write_text(table)
    result = humdial("calibrate", tmp_path / "t.csv")
    assert result.exit_code == 1
    assert cause in result.stderr
