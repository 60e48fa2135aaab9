import json

import pytest

TABLE = "rater,system,item,score\nAnn,A,1,4\nBo,A,1,5\nAnn,B,1,2\nBo,B,1,2\nAnn,B,2,6\n"


@pytest.mark.parametrize(("file", "key"), [("vcc2020.csv", "language"), ("hanna.csv", "dimension")])
def test_it_matches_independent_libraries_on_public_ratings(humdial, reference_data, file, key):
    expected = json.loads((reference_data / "ratings" / "expected.json").read_text())["datasets"][file]
    result = humdial("agreement", reference_data / "ratings" / file, "--json")
    groups = {group[key]: group for group in json.loads(result.stdout)["groups"]}
    assert set(groups) == {name for name, figures in expected.items() if "alpha_ordinal" in figures}
    assert result.stderr.startswith(f"Columns of {file}: rater = rater, system = system, item = item,")
    assert "warning" not in result.stderr
    for name, found in groups.items():
        wanted = expected[name]
        for figure in ("ratings", "raters", "clips", "alpha_nominal", "alpha_ordinal", "alpha_interval"):
            assert found[figure] == pytest.approx(wanted[figure], abs=1e-6)
        assert found["ac2_quadratic"] == pytest.approx(wanted["ac2_quadratic"]["coefficient_value"], abs=1e-6)
        means = {system["system"]: system["mean"] for system in found["systems"]}
        assert means == pytest.approx(wanted["system_means"], abs=1e-6)
        if "icc" in wanted:
            assert list(found["icc_one_way"].values()) == pytest.approx(list(wanted["icc"].values()), abs=1e-6)


def test_the_text_names_the_scale_it_assumed_and_a_stated_one_is_enforced(humdial, tmp_path):
    (file := tmp_path / "r.csv").write_text(TABLE)
    assert "Scores, from 1 to 7" in humdial("agreement", file).stdout
    refused = humdial("agreement", file, "--scale", "1-5")
    assert (refused.exit_code, refused.stderr) == (1, "Error: r.csv:6: The score 6 is off the scale from 1 to 5.\n")


def test_undefined_figures_are_null(humdial, tmp_path):
    (file := tmp_path / "r.csv").write_text("rater,item,score\nAnn,1,4\nBo,1,4\n")
    (group,) = json.loads(humdial("agreement", file, "--json").stdout)["groups"]
    assert [group[key] for key in ("language", "alpha_ordinal", "alpha_interval", "ac2_quadratic")] == [None] * 4


def test_a_name_in_a_heading_sends_no_command_to_the_terminal(humdial, tmp_path):
    (file := tmp_path / "r.csv").write_text("rater,item,dimension,score\nAnn,1,to\x07ne,4\nBo,1,to\x07ne,5\n")
    result = humdial("agreement", file)
    assert (result.exit_code, "\x07" in result.stdout) == (0, False)
