import json
from dataclasses import replace
from pathlib import Path

import pytest

from challenge.common.problems import Message
from scoring.aggregators.base import aggregate
from scoring.aggregators.means.aggregator import WeightedMeans
from scoring.aggregators.results import Column, Note, Table
from scoring.domain.archive_schema import RESULTS
from scoring.domain.releases.archive import open_record, read_archive, sign, write_archive
from scoring.domain.releases.verification import verify_archive
from tests.fixtures.releases import repacked, replacing
from tests.fixtures.scored import judge_everything

OLD_ARCHIVE = Path(__file__).parents[3] / "compatibility" / "0.1.0" / "track1-release.zip"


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


def forged(target, *edits, **about):
    """The old archive after a careful forger's edits: its hashes and content signature fit again."""
    _, files = read_archive(OLD_ARCHIVE)
    files["release.json"] = json.dumps(json.loads(files["release.json"]) | about).encode()
    for edit in edits:
        edit(files)
    with target.open("wb") as file:
        write_archive(file, files, sign(files, open_record(files)))
    return verify_archive(target)


@pytest.fixture
def corrected_aggregator(monkeypatch):
    first = WeightedMeans.aggregate

    def second(self, *arguments, **options):
        results = first(self, *arguments, **options)
        if self.version >= 2:
            results.standings[0].final = 4.75
        return results

    monkeypatch.setattr(WeightedMeans, "aggregate", second)
    monkeypatch.setattr(WeightedMeans, "version", 2)


def test_a_correction_leaves_an_old_archive_valid_and_is_named(corrected_aggregator, scored, humdial, tmp_path):
    old = verify_archive(OLD_ARCHIVE)
    assert old.differences == []
    assert "only under version 1 of its aggregator" in str(old.caveat)
    assert "differ under version 2: 1. It has no Ed25519 signature" in str(old.caveat)

    signature = humdial("release", "Track I", "--out", tmp_path / "new.zip").stdout.strip()
    new = verify_archive(tmp_path / "new.zip")
    assert (new.differences, new.correction, new.about["aggregator_version"]) == ([], None, 2)
    assert "|aggregator:2|" in signature


@pytest.mark.parametrize(
    ("version", "reason"),
    [(1, "the archive says 4.9"), (2, "the archive says 4.9"), (3, "Its leaderboard was not computed again")],
)
def test_no_version_lets_a_forged_figure_pass(corrected_aggregator, tmp_path, version, reason):
    raised = replacing(RESULTS, b'"final": 4.03', b'"final": 4.9')
    (difference,) = forged(tmp_path / "forged.zip", raised, aggregator_version=version).differences
    assert reason in str(difference)


@pytest.mark.parametrize("version", [b"0", b"true", b"null", b'"1"', b"1.5"])
def test_a_version_that_cannot_exist_is_refused(tmp_path, version):
    _, files = read_archive(OLD_ARCHIVE)
    files["release.json"] = files["release.json"].replace(b"{", b'{"aggregator_version": %s,' % version)
    with (tmp_path / "forged.zip").open("wb") as file:
        write_archive(file, files, "")
    assert "must be a whole number" in str(verify_archive(tmp_path / "forged.zip").differences)


def test_an_option_that_nothing_reads_is_named_and_fails_no_archive(tmp_path):
    found = forged(
        tmp_path / "typo.zip", replacing("protocol.toml", b"[[dimensions]]", b"[[dimensions]]\noptions.wieght = 1")
    )
    assert found.differences == []
    assert "protocol.toml: dimensions[1].options.wieght" in str(*found.warnings)


def test_a_figure_cannot_be_taken_out_unnoticed(tmp_path):
    found = forged(tmp_path / "forged.zip", replacing(RESULTS, b'"final": 4.03,', b""))
    assert "cannot be computed again (KeyError: 'final')" in str(found.differences)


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
