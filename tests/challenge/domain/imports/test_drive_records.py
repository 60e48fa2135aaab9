"""The record of a drive is kept and shown, whatever a package puts in it."""

import json
import shutil

import pytest
from django.urls import reverse

from challenge.domain.imports import Source, queue_submission
from challenge.jobs.execution import run_due_jobs
from challenge.models import Response, Take
from scoring.domain.exports.live_record import gather_record
from scoring.domain.exports.method import describe_method
from scoring.domain.releases.freeze import freeze_release
from scoring.domain.releases.stored import release_record

RECORD = {
    "version": "0.2.0",
    "protocol": "humdial-track2",
    "testset": "0",
    "system": {"kind": "realtime", "model": "<b>m</b>", "url": "wss://inside.example", "options": {"command": "sh"}},
    "session": {"turn_detection": {"silence_duration_ms": 500}, "client_secret": "hush", "template": "%(x)s"},
    "clock": "driver",
    "ran_on": ["lab-7"],
    "started": "2026-01-01",
    "finished": "2026-01-02",
    "takes": 1,
    "done": 1,
    "worst_lateness": 0.0042,
}
EVENTS = [
    {"at": 1.25, "kind": "onset"},
    {"at": 1.3, "kind": "words", "text": "<i>Hel"},
    {"at": 1.4, "kind": "words", "text": "lo"},
    {"at": 1e300, "kind": "<script>"},
]


@pytest.fixture
def hand_in(track2, track2_corpus, tmp_path):
    """Hands in Attentive's replies again, now with a record."""
    package = shutil.copytree(track2_corpus / "submissions/Attentive", tmp_path / "package")
    (package / "takes").mkdir()

    def run(record=None, takes=(), **details):
        (package / "humdial.drive.json").write_text(json.dumps(RECORD | (record or {})))
        for number, take in enumerate(takes):
            (package / f"takes/{number}.drive.json").write_text(json.dumps({"role": "input", **take}))
        source = Source(package, options={"transcripts": True, "driven_here": True})
        submission = queue_submission(track2.teams.get(name="Attentive"), source, **details)
        run_due_jobs()
        submission.refresh_from_db()
        return submission

    return run


def method_of(record):
    return {title: text for title, text in describe_method(record) if title.startswith("Attentive")}


def test_a_record_changes_no_reply_and_reaches_method_release_and_timeline(track2, hand_in, member, client_of):
    before = list(Response.objects.values_list("pk", "digest", "current"))
    response = Response.objects.filter(team__name="Attentive", item__task="ask").first()
    item = response.item
    takes = [{"items": [[item.language, item.task, item.key], ["xx", "no", "such"]], "events": EVENTS}]
    assert hand_in(takes=takes).state == "unchanged"
    assert list(Response.objects.values_list("pk", "digest", "current")) == before

    method = method_of(gather_record(track2))
    assert method["Attentive · Worst lateness of the driver"] == "4.2 ms"
    assert method["Attentive · Where the driver ran"] == "lab-7"
    assert "An organizer imported" in method["Attentive · Source of the record"]
    assert '"silence_duration_ms": 500' in method["Attentive · Session settings that the server reported"]
    frozen = release_record(freeze_release(track2, accept_unscored="Only the method is looked at."))
    assert method_of(frozen) == method
    assert not any(private in str(frozen.snapshot.teams) for private in ("inside.example", "hush", "command"))

    page = client_of(member(track2)).get(reverse("duplex-timeline", args=[track2.slug, response.pk])).text
    assert "Playback began @ <tspan>1.25 s" in page
    assert ("&lt;i&gt;Hello" in page, "&lt;script&gt;" in page) == (True, True)


def test_a_team_s_record_is_its_own_claim_and_replaces_none_but_yields_to_the_server_s(track2, hand_in):
    def kept():
        drive = track2.teams.get(name="Attentive").submission.drive
        return drive["origin"], drive["ran_on"]

    item = track2.items.filter(task="ask").first()
    blind = item.secrets["blind"]["input"].removesuffix(".wav")
    track2.teams.get(name="Attentive").submissions.update(digest="of other replies")
    hand_in({"origin": "server"}, [{"items": [["", "", blind]], "events": EVENTS[:1] * 250}], by_team=True)
    assert kept() == ("team", ["lab-7"])
    assert [(take.item, len(take.events), take.omitted) for take in Take.objects.all()] == [(item, 200, 50)]
    hand_in({"ran_on": ["here"]}, driven_here=True)
    hand_in({"ran_on": ["forged"]}, by_team=True)
    assert kept() == ("server", ["here"])


def test_the_results_say_that_a_command_kept_its_own_clock(track2, hand_in):
    hand_in({"clock": "system"})
    notes = [text for _, text in describe_method(gather_record(track2))]
    assert any("did not measure their delays: Attentive." in note for note in notes)


@pytest.mark.parametrize(
    ("record", "takes", "file"),
    [
        ({"session": {"padding": "x" * 200_000}}, [], "humdial.drive.json"),
        ({}, [{"items": [], "events": [{"at": "soon", "kind": "onset"}]}], "takes/0.drive.json"),
    ],
)
def test_a_bad_record_rejects_the_package_and_names_the_file(track2, hand_in, record, takes, file):
    submission = hand_in(record, takes)
    assert (submission.state, submission.report.errors[0].file) == ("rejected", file)
    assert track2.teams.get(name="Attentive").submission.drive is None
