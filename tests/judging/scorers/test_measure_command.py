import json
import shutil

import numpy as np
import pytest
import soundfile

from judging.scorers import signals


@pytest.fixture
def measure(humdial):
    """These tests have no access to the database, so they also show that the command needs none."""

    def run(*paths):
        result = humdial("measure", *paths, "--protocol", "humdial-track2", "--json")
        assert result.exit_code == 0, result.stderr
        return json.loads(result.stdout)

    return run


def assert_within_a_millisecond(rows, expected, key):
    found = {key(row): row for row in rows}
    assert sorted(found) == sorted(map(key, expected))
    for reference in expected:
        for name in reference.keys() - {"language", "scenario", "id"}:
            value, wanted = found[key(reference)][name], reference[name]
            if isinstance(wanted, list):
                value, wanted = np.ravel(value).tolist(), np.ravel(wanted).tolist()
            assert value == pytest.approx(wanted, abs=0.001), (key(reference), name)


@pytest.mark.parametrize(("layout", "teams"), [("dev", ["Attentive", "Stubborn", "Jumpy"]), ("public", ["Jumpy"])])
def test_equals_the_organisers_scripts_and_the_scripted_outcomes(
    measure, reference_corpus, build_reference_corpus, layout, teams
):
    corpus = build_reference_corpus("track2", "--layout", layout, "--transcripts", "--teams", *teams)
    scripted = json.loads((corpus / "scripted-outcomes.json").read_text())

    def item_key(row):
        """The two layouts number the items of one scenario differently."""
        renamed = {
            "0001_0001_before": "0001_0001_add",
            "0001_0002_before": "0001_0001",
            "0001_0003_before": "0001_0002",
        }
        return row["language"], row["scenario"], renamed.get(row["id"], row["id"])

    for team in teams:
        expected = json.loads((reference_corpus / "expected-track2.json").read_text())[team]
        table = measure(corpus / "testset", corpus / "submissions" / team)
        assert_within_a_millisecond(table["items"], expected["items"], item_key)
        assert_within_a_millisecond(table["scenarios"], expected["scenarios"], lambda r: (r["language"], r["scenario"]))
        labelled = [row for row in table["items"] if "estimated_label" in row]
        deserved = [scripted["{}/{language}/{scenario}/{id}".format(team, **row)] for row in labelled]
        assert [row["estimated_label"] for row in labelled] == [
            name.replace("silent", "C_UNKNOWN") for name in deserved
        ]
    shutil.rmtree(corpus)


def test_one_folder_and_zips_give_the_same_as_two_folders(measure, small_corpus, tmp_path):
    folders = [small_corpus / "testset", small_corpus / "submissions" / "Attentive"]
    zips = [shutil.make_archive(tmp_path / folder.name, "zip", folder) for folder in folders]
    for folder in folders:
        shutil.copytree(folder, tmp_path / "both", dirs_exist_ok=True)
    before = sorted((tmp_path / "both").rglob("*"))
    table = measure(*zips)
    assert table == measure(*folders) == measure(tmp_path / "both") == measure(tmp_path / "both", tmp_path / "both")
    assert [row["onset_source"] for row in table["items"]] == ["vad"] * 3
    assert sorted((tmp_path / "both").rglob("*")) == before


def test_channels_are_averaged(measure, small_corpus, tmp_path):
    outputs = shutil.copytree(small_corpus / "submissions" / "Attentive", tmp_path / "outputs")
    expected = measure(small_corpus / "testset", outputs)
    for path in outputs.rglob("*.wav"):
        samples, rate = soundfile.read(path)
        soundfile.write(path, np.stack([0 * samples, 2 * samples], axis=1), rate, subtype="FLOAT")
    assert measure(small_corpus / "testset", outputs) == expected


def test_a_second_call_analyses_nothing_again(measure, small_corpus, monkeypatch):
    paths = small_corpus / "testset", small_corpus / "submissions" / "Stubborn"
    first = measure(*paths)
    monkeypatch.setattr(signals, "find_speech", None)
    assert measure(*paths) == first


def test_word_times_count_only_if_every_output_has_them(measure, worded_corpus, tmp_path):
    outputs = shutil.copytree(worded_corpus / "submissions" / "Stubborn", tmp_path / "outputs")
    assert {row["onset_source"] for row in measure(worded_corpus / "testset", outputs)["items"]} == {"words"}
    assert measure(worded_corpus / "testset", outputs, "--no-transcripts")["items"][0]["onset_source"] == "vad"
    next(outputs.rglob("ask/0*_output.json")).unlink()
    assert {row["onset_source"] for row in measure(worded_corpus / "testset", outputs)["items"]} == {"vad"}


def test_broken_and_missing_outputs_are_failures_with_a_warning(humdial, small_corpus, tmp_path):
    outputs = shutil.copytree(small_corpus / "submissions" / "Attentive", tmp_path / "outputs")
    next(outputs.rglob("pause/0*.wav")).unlink()
    next(outputs.rglob("ask/0*.wav")).write_bytes(b"RIFF rubbish")
    result = humdial("measure", small_corpus / "testset", outputs, "--protocol", "humdial-track2", "--json")
    rows = {row["scenario"]: row for row in json.loads(result.stdout)["scenarios"]}
    assert (rows["pause"]["wait_rate"], rows["ask"]["estimated_success"], rows["ask"]["stop_latency"]) == (0, 0, None)
    assert "cannot be decoded" in result.stderr


def test_mistakes_get_one_clear_message(humdial, small_corpus):
    for protocol, cause in (("humdial-track1", "nothing to measure"), ("humdial-track2", "no outputs here")):
        result = humdial("measure", small_corpus / "testset", "--protocol", protocol)
        assert (result.exit_code, result.stdout) == (1, "")
        assert cause in result.stderr
