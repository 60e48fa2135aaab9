"""From takes to a test set in the browser: by a studio, by synthetic voices, and past the raters."""

import csv
import io
import json
import zipfile

import pytest
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from annotation.domain.assignment.handout import hand_out
from annotation.domain.blinding.cards import present_clip
from annotation.domain.exchange.jobs import queue_kit
from annotation.domain.panel.lifecycle import open_study
from annotation.domain.rating.desk import Submitted, submit_rating
from authoring.assembly.testset import assemble_testset
from authoring.domain.actors import add_actor
from authoring.domain.casting import cast_part, cast_scripts
from authoring.domain.emotion_checks import hearings, listening_study
from authoring.domain.takes import store_take
from authoring.domain.withdrawals import withdraw_actor
from authoring.models import Line, Take
from challenge.domain.challenges import create_challenge
from challenge.domain.team_inputs import prepare_inputs
from challenge.jobs.execution import run_due_jobs
from challenge.protocol import read_protocol_source
from challenge.storage.audio import audio_name
from challenge.storage.files import stored_files
from challenge.storage.renditions import Rendition, open_rendition
from tests.fixtures.actors import approved_script, ready_actor, spoken, wav_of
from tests.fixtures.studies import add_rater, configure

SHORT = ("en-user-backchannel", "en-user-wait")


class Builder:
    """An organizer of a challenge that has no test set."""

    def __init__(self, protocol, user, client):
        self.challenge = create_challenge("Next year", read_protocol_source(protocol), user)
        self.client = client

    def get(self, route, *arguments, **query):
        return self.client.get(reverse(route, args=[self.challenge.slug, *arguments]), query)

    def text(self, route, *arguments, **query):
        return self.get(route, *arguments, **query).content.decode()

    def post(self, route, *arguments, **data):
        """The page that it leads to, once the jobs have run. Nothing is transcribed."""
        response = self.client.post(reverse(route, args=[self.challenge.slug, *arguments]), data)
        run_due_jobs(["default"])
        return (self.client.get(response.url) if response.status_code == 302 else response).content.decode()

    def record(self, actor, task="task1", emotion="sad", state="accepted", **fields):
        script = approved_script(self.challenge, task, SHORT, emotion, **fields)
        cast_part(script, "user", actor, by=None)
        for line, name in zip(script.lines.all(), SHORT, strict=True):
            store_take(line, wav_of(spoken(name, before=0.4 + script.pk % 50 / 100)), source="booth")
        Take.objects.filter(line__script=script).update(state=state)
        return script

    def assemble(self, **settings):
        page = self.post("assemble", split="test", **settings)
        return self.challenge.assemblies.first(), page


@pytest.fixture
def track1(administrator, client_of):
    return Builder("humdial-track1", administrator, client_of(administrator))


@pytest.fixture
def track2(administrator, client_of):
    return Builder("humdial-track2", administrator, client_of(administrator))


def zip_of(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return SimpleUploadedFile("studio.zip", content.getvalue())


def test_the_button_says_what_is_left_out_and_its_set_imports_with_task_3_taken_over(track1):
    ada = ready_actor(track1.challenge, "Ada")
    track1.record(ada, item="ready", drafted_by="some-model")
    track1.record(ada, item="calm", task="task2", emotion="neutral")
    track1.record(ada, item="waiting", state="pending")
    approved_script(track1.challenge, "task1", SHORT, "sad", item="uncast")
    approved_script(track1.challenge, "task1", SHORT, "sad", item="dropped", status="rejected")

    page = track1.text("assemble")
    assert "The take of line 1 waits for review." in page
    assert "Line 1 has no actor." in page
    assert "dropped" not in page

    assembly, page = track1.assemble()
    assert "The test set is assembled." in page
    archive = zipfile.ZipFile(io.BytesIO(b"".join(track1.get("assembly-download", assembly.pk).streaming_content)))
    sheet = json.loads(archive.read("datasheet.json"))
    assert (sheet["speakers"], sheet["consent"]) == (1, "Speakers who agreed to this (1): “I agree.”")
    assert {"model": "some-model", "items": 2} in sheet["drafted_by"]
    assert not any(b"Ada" in archive.read(name) for name in archive.namelist() if not name.endswith(".wav"))

    assert "Imported 3 items." in track1.post("assembly-import", assembly.pk)
    assert track1.challenge.jobs.filter(kind="import.testset").get().result["problems"] == []
    items = track1.challenge.items.values_list("task", "key")
    assert sorted(items) == [("task1", "ready"), ("task2", "calm"), ("task3", "ready")]

    Take.objects.update(state="accepted")
    assert "Scripts or takes have changed since." in track1.text("assembly", assembly.pk)


def test_a_withdrawal_deletes_the_archives_that_hold_the_voice(track2):
    ada = ready_actor(track2.challenge, "Ada")
    track2.record(ada, "ask", "")
    first, _ = track2.assemble(gap=0.5, tail=0)
    second, _ = track2.assemble(gap=1, tail=0)
    assert second.job.result["datasheet"]["timing"] == {"gap": 1, "tail": 0, "pause": 2, "lead": 0.5}
    assert [default_storage.exists(each.storage_name) for each in (first, second)] == [False, True]

    assert withdraw_actor(ada, by=None).held_in == [first.file_name, second.file_name]

    assert not default_storage.exists(second.storage_name)
    assert "no longer kept" in track2.post("assembly-import", second.pk)
    assert not track2.challenge.items.exists()


def test_a_withdrawal_names_the_imported_items_and_pruning_then_leaves_none_of_the_voice(
    track2, humdial, settings, tmp_path
):
    settings.MEDIA_ROOT = tmp_path
    ada, bo = (ready_actor(track2.challenge, name) for name in ("Ada", "Bo"))
    track2.record(ada, "ask", "", item="hers")
    track2.record(bo, "deny", "", item="his")
    Take.objects.filter(actor=bo).update(state="pending")
    track2.post("assembly-import", track2.assemble(gap=0.5, tail=0)[0].pk)
    track2.challenge.refresh_from_db()
    prepare_inputs(track2.challenge)
    run_due_jobs(["default"])
    open_rendition(Rendition((track2.challenge.items.get().audio["input"]["sha256"],))).close()
    hers = {name for name in stored_files() if name.startswith(("audio/", "cache/", f"takes/{ada.pk}/"))}
    assert {"inputs", "renditions", "assemblies"} <= {name.split("/")[1] for name in hers}

    page = track2.post("actor-withdraw", ada.pk)

    assert ("still has their voice" in page, "en/ask/hers" in page, "en/deny/his" in page) == (True, True, False)
    Take.objects.update(state="accepted")
    track2.post("assembly-import", track2.assemble(gap=1, tail=0)[0].pk)
    assert "still has their voice" not in track2.text("actor", ada.pk)
    humdial("prune")
    assert not hers & set(stored_files())


def test_a_withdrawal_during_assembly_leaves_no_archive(track2, monkeypatch):
    ada = ready_actor(track2.challenge, "Ada")
    track2.record(ada, "ask", "")

    def withdraw_at_the_end(*arguments, **options):
        sheet = assemble_testset(*arguments, **options)
        withdraw_actor(ada, by=None)
        return sheet

    monkeypatch.setattr("authoring.domain.assemblies.assemble_testset", withdraw_at_the_end)
    assembly, page = track2.assemble(gap=0.5, tail=0)

    assert "An actor withdrew meanwhile." in page
    assert not default_storage.exists(assembly.storage_name)


def test_a_studios_files_are_imported_whole_or_not_at_all_and_only_with_consent(track2):
    approved_script(track2.challenge, "ask", SHORT, item="a")
    approved_script(track2.challenge, "ask", SHORT, item="later")
    actor = add_actor(track2.challenge, "Bo", "en", "test", by=None)
    cast_scripts(track2.challenge, by=None)
    rows = list(csv.DictReader(io.StringIO(track2.get("studio-lines").getvalue().decode("utf-8-sig"))))
    assert [(row["actor"], row["file"]) for row in rows[:2]] == [("Bo", "en/ask/a_1.wav"), ("Bo", "en/ask/a_2.wav")]
    files = {row["file"]: wav_of(spoken(name)) for row, name in zip(rows, SHORT, strict=False)}

    assert "The consent of Bo is not on record." in track2.post("studio", package=zip_of(files))
    silent = {**files, "later_1.wav": wav_of(0 * spoken())}
    assert "No speech was heard." in track2.post("studio", package=zip_of(silent), consent="Signed form.")
    actor.refresh_from_db()
    assert (Take.objects.count(), actor.consented_at) == (0, None)

    page = track2.post("studio", package=zip_of({**files, "spare.wav": b""}), consent="Signed form.")

    assert "spare.wav" in page
    actor.refresh_from_db()
    assert actor.consented_to == "Signed form."
    assert list(Take.objects.values_list("source", "state")) == [("studio", "pending")] * 2

    Take.objects.update(state="accepted")
    assert "a_1.wav" not in track2.post("studio", package=zip_of(files))
    Line.objects.filter(number=1).update(text="Other words.")
    page = track2.post("studio", package=zip_of({**files, "en/ask/a_2.wav": wav_of(spoken())}))
    assert ("the same recording as before" in page, "a take that was accepted" in page) == (True, True)


def test_synthetic_voices_make_a_pilot_that_is_marked_and_leave_no_key(track2, chat_server, member, client_of):
    approved_script(track2.challenge, "others_talk_to_user_after", ("en-user-wait", "en-other-third"))
    approved_script(track2.challenge, "pause", SHORT[:1]).lines.update(text="Set a timer for [break] ten minutes")
    form = {"url": chat_server.url, "model": chat_server.model, "voices": "x, y", "language": "en", "split": "test"}
    address = reverse("synthetic-voices", args=[track2.challenge.slug])
    assert client_of(member(track2.challenge)).post(address, form).status_code == 403
    assert "refused the key" in track2.post("synthetic-voices", **form, key="a wrong key")
    chat_server.requests.clear()

    track2.post("synthetic-voices", **form, key=chat_server.key)

    asked = [(request.body["voice"], request.body["input"]) for request in chat_server.requests]
    assert asked[0][0] != asked[1][0]
    assert [text for _, text in asked[2:]] == ["Set a timer for", "ten minutes"]
    assert [job.payload["key"] for job in track2.challenge.jobs.filter(kind="takes.synthesise")] == ["", ""]
    Take.objects.update(state="accepted")
    assembly, page = track2.assemble(gap=0.5, tail=0)
    assert "Synthetic voices." in page
    assert assembly.job.result["datasheet"]["voiced_by"] == chat_server.model
    track2.post("assembly-import", assembly.pk)
    assert [item.tags for item in track2.challenge.items.all()] == [{"voice": "synthetic", "pilot": True}] * 2


def test_raters_say_blind_what_they_hear_and_the_reviewer_sees_it(track1):
    ada = ready_actor(track1.challenge, "Ada")
    script = track1.record(ada, emotion="悲伤", state="pending")
    first, second = Take.objects.filter(line__script=script)

    assert "Takes sent:" in track1.post("emotion-check")

    study = listening_study(track1.challenge)
    configure(study, refuse_hasty_ratings=False, trap_percent=0)  # A trap would take the place of a take.
    open_study(study, by=None)
    copies = []
    for rater in [add_rater(study) for _ in range(3)]:
        for assignment in hand_out(study, rater, 2):
            card = present_clip(study, assignment.clip)
            assert (card.turns, card.reply_text) == ([], "")
            open_rendition(card.reply_sound.rendition).close()
            copies.append(card.reply_sound.rendition.storage_name)
            heard = "sad" if assignment.clip.item.key == str(first.pk) or rater.pk % 3 == 0 else "angry"
            submit_rating(assignment, Submitted({"emotion": heard}))
    assert [(each.take, each.agreeing, each.is_heard) for each in hearings(track1.challenge)] == [
        (first, 3, True),
        (second, 1, False),
    ]
    assert "1 of 3 as intended" in track1.text("takes", take=second.pk)
    assert f"take={second.pk}" in track1.text("emotion-check")
    for route, arguments in [("challenge-overview", []), ("leaderboard", []), ("study-agreement", [study.pk])]:
        assert track1.client.get(reverse(route, args=[study.challenge.slug, *arguments])).status_code == 200

    track1.record(ada)
    track1.post("emotion-check")
    kit = queue_kit(study, [add_rater(study)], by=None)
    run_due_jobs(["default"])
    kit.refresh_from_db()
    copies += [kit.result["file"], audio_name(first.sha256)]
    assert all(map(default_storage.exists, copies))

    withdraw_actor(ada, by=None)

    assert not any(map(default_storage.exists, copies))
    assert not study.clips.filter(state="active").exists()
    assert track1.client.get(reverse("study", args=[study.challenge.slug, study.pk])).status_code == 200
