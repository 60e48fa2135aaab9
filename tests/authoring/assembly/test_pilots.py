"""What the rest of the platform makes of a set that lacks tasks, and whose voices are synthetic."""

import io
import json
import zipfile

import pytest
import soundfile
from django.test import Client
from django.urls import reverse

import humdial
from challenge.domain.challenges import create_challenge
from challenge.domain.imports import Source, queue_submission, queue_testset
from challenge.domain.teams import add_team
from challenge.protocol import read_protocol_source
from humdial.demo.challenges import finish_import
from humdial.domain.tokens import issue_token
from scoring.domain.releases.freeze import freeze_release
from tests.fixtures.actors import spoken
from tests.fixtures.releases import exported
from tests.fixtures.voices import timeline

MARK = "Synthetic voices"


def pilot(folder, protocol, tasks, out="pilot", **options):
    rows = [
        {"item": "a", "language": "en", "task": task, "line": line, "speaker": "user", "text": "Hm.", "emotion": "sad"}
        for task in tasks
        for line in (1, 2)
    ]
    (folder / "takes").mkdir(exist_ok=True)
    for line in (1, 2):
        soundfile.write(folder / "takes" / f"a_{line}.wav", spoken("en-user-wait"), 16000)
    return humdial.assemble(rows, folder / "takes", folder / out, protocol, **options).path


def test_a_pilot_of_track_ii_is_checked_and_measured_and_gets_no_final(tmp_path, evaluate_here):
    testset = pilot(tmp_path, "humdial-track2", ["ask", "pause"], gap=2, pause=0.5, tail=2, synthetic=True)
    for heard in list(testset.rglob("*.wav")):
        seconds = soundfile.info(heard).duration
        output = timeline(seconds, ("en-system-wait", 2.5), ("en-system-wait", seconds - 1.5))
        soundfile.write(heard.with_stem(f"{heard.stem}_output"), output, 16000)

    assert humdial.check(testset, "humdial-track2", testset=testset).warnings == []
    measured = humdial.measure(testset, protocol="humdial-track2")
    card = humdial.evaluate(testset, protocol="humdial-track2").as_json()

    assert [row["scenario"] for row in measured.scenarios] == ["ask", "pause"]
    assert any(MARK in str(warning) for warning in measured.warnings)
    (row,) = card["leaderboard"]
    assert None not in [row[key] for key in ("interruption", "rejection", "delay_score")]
    assert row["final"] is None
    assert row["withheld"].startswith("This is a pilot")
    assert card["synthetic"]
    assert any(MARK in warning for warning in card["warnings"])


@pytest.mark.django_db
def test_the_mark_follows_an_imported_set_into_pages_exports_and_releases(tmp_path, administrator, client_of):
    challenge = create_challenge("Elsewhere", read_protocol_source("humdial-track1"))

    def imported(testset):
        finish_import(queue_testset(challenge, Source(testset)))
        challenge.refresh_from_db()
        return challenge.synthetic

    synthetic, real = (
        pilot(tmp_path, "humdial-track1", ["1"], f"{mark}.zip", synthetic=mark) for mark in (True, False)
    )
    assert [imported(each) for each in (synthetic, real, synthetic)] == [True, False, True]
    (tmp_path / "team/en").mkdir(parents=True)
    reply = {"dialogue_id": "a", "turns": [{"turn_id": turn, "response_text": "I am sorry."} for turn in (1, 2)]}
    (tmp_path / "team/en/HD-Track1-T1.jsonl").write_text(json.dumps(reply))
    finish_import(queue_submission(add_team(challenge, "Aurora"), Source(tmp_path / "team")).job)

    page = client_of(administrator).get(reverse("leaderboard", args=[challenge.slug]))
    results = json.loads(exported(challenge, "json"))
    release = freeze_release(challenge, accept_unscored="A pilot")

    assert MARK in page.content.decode()
    api = Client(headers={"Authorization": f"Bearer {issue_token(administrator, 'A test')}"})
    for route in ("api-leaderboard", "api-shortlist", "api-live-leaderboard", "api-judged-pairs"):
        assert api.get(reverse(route, args=[challenge.slug])).json()["synthetic"] is True
    assert (results["synthetic"], results["leaderboard"][0]["final"]) == (True, None)
    assert exported(challenge, "csv").splitlines()[0].endswith(b",synthetic")
    assert all(MARK.encode() in exported(challenge, kind) for kind in ("html", "md", "tex"))
    with zipfile.ZipFile(io.BytesIO(exported(challenge, "zip"))) as feedback:
        assert MARK.encode() in feedback.read(feedback.namelist()[0])
    assert "|data:synthetic|" in release.signature
    (archive := tmp_path / "release.zip").write_bytes(release.archive.read())
    verified = humdial.verify(archive)
    assert verified.differences == []
    assert any(MARK in str(warning) for warning in verified.warnings)
