import json
from dataclasses import replace

from challenge.common.problems import Message
from scoring.aggregators.base import aggregate
from scoring.aggregators.results import Column, Note, Table
from scoring.domain.archive_schema import RESULTS
from scoring.domain.releases.verification import verify_archive
from tests.fixtures.releases import repacked, replacing
from tests.fixtures.scored import judge_everything


def test_every_kind_of_alteration_is_named(scored, humdial, tmp_path):
    original = tmp_path / "release.zip"
    signature = humdial("release", "Track I", "--out", original).stdout.strip()

    def differences(edit, **options):
        return list(map(str, verify_archive(repacked(original, edit, **options), signature).differences))

    assert differences(lambda files: None) == []

    raised = replacing("figures/results.json", b'"final": 4.5', b'"final": 4.51')
    figure = "figures/results.json / standings / Aurora / final: the archive says 4.51, but its evidence gives 4.5."
    assert differences(raised) == ["figures/results.json was altered.", figure]
    assert differences(raised, rehash=True) == [figure]

    rerated = differences(replacing("evidence/ratings.jsonl", b'"score": 3.0', b'"score": 1.0'), rehash=True)
    assert rerated[0].startswith("Its content has another signature")
    assert any("/ items / Aurora " in difference for difference in rerated)
    assert any(difference.startswith("figures/agreement.json") for difference in rerated)

    reworded = differences(replacing("evidence/verdicts.jsonl", b"About", b"On"), rehash=True)
    assert [difference.split(":")[0] for difference in reworded] == ["Its content has another signature"]

    assert differences(replacing("release.json", b'"note": ""', b'"note": "x"')) == ["release.json was altered."]
    assert differences(lambda files: files.update(extra=b""))[0] == "extra was added."
    assert differences(lambda files: files.pop("evidence/items.jsonl"))[0] == "evidence/items.jsonl is missing."
    broken = differences(replacing("evidence/responses.jsonl", b'"item": "', b'"item": "x'))
    assert broken[-1].startswith("The figures cannot be computed again")

    result = humdial("verify", repacked(original, raised))
    assert result.exit_code == 1
    assert figure in result.stdout
    assert "not the one that you expected" in humdial("verify", original, "--signature", "other").stdout
    later = repacked(original, replacing("manifest.json", b'"format": 1', b'"format": 2'))
    assert "Upgrade humdial-eval" in humdial("verify", later).stderr


def test_caveats_cannot_be_taken_out_of_an_archive_unnoticed(track1, humdial, tmp_path):
    judge_everything(track1)
    original = tmp_path / "release.zip"
    humdial("release", "Track I", "--out", original, "--accept-unscored", "An early look")

    def differences(name, old, new):
        return " ".join(
            map(str, verify_archive(repacked(original, replacing(name, old, new), rehash=True)).differences)
        )

    assert "another signature" in differences(RESULTS, b'"outstanding": [', b'"renamed": [')
    assert "another signature" in differences(RESULTS, b"have no scores yet", b"are fine")
    assert "release.json / unscored: the archive says -" in differences(
        "release.json", b'"unscored": ', b'"unscored": -'
    )
    assert "release.json / simulated" in differences("release.json", b'"simulated": true', b'"simulated": false')


def test_a_later_version_may_add_to_the_results_and_differ_in_the_last_digits(scored, humdial, tmp_path, monkeypatch):
    humdial("release", "Track I", "--out", tmp_path / "release.zip")

    def later_aggregate(protocol, snapshot, version):
        results = aggregate(protocol, snapshot, version=version)
        results.notes.insert(0, Note(Message("A new note.")))
        results.columns = [
            replace(results.columns[0], title=Message("Reworded")),
            Column("new", "New"),
            *results.columns[1:],
        ]
        results.tables.append(Table("new", "New", [], {}))
        results.method["new"] = 1
        results.differences = [replace(each, low=each.low + 1e-8) for each in results.differences]
        return results

    monkeypatch.setattr("scoring.domain.exports.record.aggregate", later_aggregate)
    assert verify_archive(tmp_path / "release.zip").differences == []


def test_verifying_needs_no_database(scored, humdial, tmp_path, django_assert_num_queries):
    signature = humdial("release", "Track I", "--out", tmp_path / "release.zip").stdout.strip()
    with django_assert_num_queries(0):
        found = json.loads(humdial("verify", tmp_path / "release.zip", "--json").stdout)
    assert (found["intact"], found["signature"], found["release"]["number"]) == (True, signature, 1)
    assert found["figures"] > 500


def test_a_file_that_is_no_release_gets_one_message(humdial, tmp_path):
    (tmp_path / "notes.zip").write_text("not a ZIP")
    assert "not a ZIP archive" in humdial("verify", tmp_path / "notes.zip").stderr
    assert "it has no manifest.json" in humdial("verify", tmp_path).stderr
    (tmp_path / "manifest.json").write_text("[]")
    assert "not a release's manifest" in humdial("verify", tmp_path).stderr
