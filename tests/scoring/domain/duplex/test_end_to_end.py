import hashlib
import json
import zipfile
from pathlib import Path

from humdial.demo.track2 import build_track2_sample
from scoring.domain.duplex.records import submitted_teams, team_records
from scoring.domain.evidence import compute_results


def test_answers_to_the_blind_set_become_the_same_responses_as_named_ones(measured, small_corpus, humdial, tmp_path):
    def run(*arguments):
        result = humdial(*arguments)
        assert result.exit_code == 0, result.output

    run("import", "testset", "duplex", small_corpus / "testset")
    run("blind", "duplex", "--out", tmp_path / "blind.zip")
    run("import", "testset", "duplex", small_corpus / "testset")

    # The team's system, played back: it knows each input only by its sound.
    inputs = {hashlib.sha256(path.read_bytes()).digest(): path for path in small_corpus.glob("testset/**/*.wav")}
    with zipfile.ZipFile(tmp_path / "blind.zip") as blind, zipfile.ZipFile(tmp_path / "answers.zip", "w") as answers:
        assert {Path(name).parent.name for name in blind.namelist()} == {"test", "clean"}
        for name in blind.namelist():
            heard = inputs[hashlib.sha256(blind.read(name)).digest()].relative_to(small_corpus / "testset")
            for suffix in (".wav", ".json"):
                said = small_corpus / "submissions/Attentive" / heard.with_name(f"{heard.stem}_output{suffix}")
                answers.write(said, f"HD-Track2/{name.removesuffix('.wav')}_output{suffix}")
    run("check", tmp_path / "answers.zip", "--protocol", "humdial-track2", "--testset", tmp_path / "blind.zip")
    run("import", "submission", "duplex", tmp_path / "answers.zip", "--team", "Blind", "--transcripts")

    def digests(team):
        return list(measured.teams.get(name=team).responses.order_by("item_id").values_list("digest", flat=True))

    assert digests("Blind") == digests("Attentive")


def test_estimated_results_are_exported_as_such_and_not_released_unseen(measured, humdial, tmp_path):
    humdial("export", "duplex", "--out", tmp_path / "results.json")
    assert "These results are an estimate" in (tmp_path / "results.json").read_text()
    rows = json.loads((tmp_path / "results.json").read_text())["leaderboard"]
    assert [(row["team"], row["final"], row["rank"], row["estimated_labels"]) for row in rows] == [
        ("Attentive", 100, 1, 3),
        ("Stubborn", 0.4 * 0 + 0.4 * 50 + 0.2 * 60, 2, 3),
    ]
    assert humdial("release", "duplex", "--out", tmp_path / "release.zip").exit_code != 0


def test_the_sample_is_complete_and_has_labels_to_review_and_its_release_verifies(db, humdial, tmp_path):
    sample = build_track2_sample(count=1)
    results = compute_results(sample)
    assert (sample.simulated, results.complete, results.standings[0].team) == (True, True, "Attentive")
    assert any(record.to_review for each in team_records(sample, submitted_teams(sample)).values() for record in each)
    assert humdial("release", sample.slug, "--out", tmp_path / "release.zip").exit_code == 0
    assert humdial("verify", tmp_path / "release.zip").exit_code == 0
