"""From the actor's link to review and withdrawal, by the requests that the pages make."""

import io
import json
import os
import zipfile

import numpy as np
import pytest
import soundfile
from django.core.files.storage import default_storage
from django.db.models import F
from django.urls import reverse

from authoring.domain.actors import add_actor, give_link
from authoring.domain.casting import cast_part, cast_scripts
from authoring.domain.take_files import delete_audio_of, unused_takes
from authoring.domain.takes import open_take, store_take
from authoring.models import Take
from challenge.common.problems import InputError
from challenge.domain.challenges import create_challenge
from challenge.jobs.execution import run_due_jobs
from challenge.protocol import read_protocol_source
from challenge.storage.files import stored_files
from humdial.domain.backups.save import save_backup
from humdial.domain.damage import find_damage
from judging.domain.transcriber_choice import choose_transcriber
from tests.fixtures.actors import approved_script, ready_actor, spoken, wav_of
from tests.fixtures.stand_in_transcriber import transcription_server


def url(name, *arguments):
    return reverse(name, args=["duplex", *arguments])


@pytest.fixture
def duplex(db, settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path / "store"
    challenge = create_challenge("Duplex", read_protocol_source("humdial-track2"))
    approved_script(challenge, "others_talk_to_user_before", ("en-other-third", "en-user-ask"))
    return challenge


class Booth:
    def __init__(self, actor, client):
        self.actor, self.client = actor, client

    def open(self):
        self.page = self.client.get(url("record"))
        self.card = self.page.context["cards"][0]
        return self.card

    def send(self, samples, **fields):
        sent = {"audio": io.BytesIO(wav_of(samples, subtype="PCM_24")), **self.card, **fields}
        sent = {name: sent[name] for name in ("audio", "line", "wording", "settings") if name in sent}
        return self.client.post(f"{url('record-take')}?owner={self.page.context['owner']}", sent)


@pytest.fixture
def booths(duplex, client_of):
    """Ann has the user's line, and Bob the other person's."""
    actors = [ready_actor(duplex, name) for name in ("Ann", "Bob")]
    cast_scripts(duplex, by=None)
    opened = [Booth(actor, client_of(actor.user)) for actor in actors]
    for booth in opened:
        booth.open()
    return opened


@pytest.fixture
def organizer(duplex, member, client_of):
    return client_of(member(duplex))


def test_nothing_is_recorded_before_consent_which_keeps_its_wording(duplex, client):
    actor = add_actor(duplex, "王芳", "en", "test", by=None, consent_text="Our <own> terms.")
    cast_scripts(duplex, by=None)
    assert "Our &lt;own&gt; terms." in client.get(give_link(actor, by=None), follow=True).text
    client.post(url("record"))
    with pytest.raises(InputError, match="consent of 王芳"):
        store_take(duplex.scripts.get().lines.last(), wav_of(spoken()), source="studio")
    client.post(url("record"), {"agrees": "on"})
    actor.refresh_from_db()
    assert (actor.consented_to, actor.consented_at is not None) == ("Our <own> terms.", True)


def test_an_actor_gets_only_their_own_lines_and_takes(booths):
    ann, bob = booths
    assert ("how long does that take" in ann.page.text, "my keys" in ann.page.text) == (True, False)
    audio = bob.send(spoken()).json()["take"]["url"]
    assert (bob.client.get(audio).status_code, ann.client.get(audio).status_code) == (200, 404)
    assert "given to someone else" in ann.send(spoken(), **bob.card).json()["refusal"]
    ann.client = bob.client  # Bob signs in on the browser in which a take of Ann's waits.
    assert ann.send(spoken()).status_code == 409


def test_the_cue_is_directed_as_such_however_the_lines_are_numbered(booths):
    actor = booths[0].actor
    script = approved_script(actor.challenge, "ask")
    script.lines.update(number=F("number") + 10)
    cast_part(script, "user", actor, by=None)
    cards = booths[0].client.get(url("record")).context["cards"]
    assert ["in the middle of its answer" in card["direction"] for card in cards] == [False, False, True]


def test_an_actor_who_rushes_over_a_break_is_told_at_once(booths):
    ann, word = booths[0], spoken("en-user-backchannel")
    ann.actor.castings.get().script.lines.update(text="Well [break] yes.")
    ann.open()
    (fault,) = ann.send(word).json()["take"]["faults"]
    assert fault.startswith("No pause is heard.")
    assert ann.send(np.concatenate([word, word])).json()["take"]["faults"] == []


def test_a_take_is_stored_exactly_and_once_with_the_browser_s_settings(booths):
    ann, settings = booths[0], json.dumps({"autoGainControl": False, "deviceId": "abc"})
    assert ann.send(spoken(), settings=settings).json() == ann.send(spoken(), settings=settings).json()
    take = Take.objects.get()
    assert (take.settings, take.source, take.faults) == ({"autoGainControl": False}, "booth", [])
    sent, _ = soundfile.read(io.BytesIO(wav_of(spoken(), subtype="PCM_24")))
    with open_take(take) as file:
        assert np.array_equal(soundfile.read(file)[0], sent)
    assert "No speech" in ann.send(np.zeros(16_000)).json()["refusal"]
    take.line.script.lines.update(text="Other words.")
    assert "was changed" in ann.send(spoken("en-user-deny")).json()["refusal"]
    assert Take.objects.get() == take


def test_a_reviewer_asks_again_and_decides_only_on_the_take_that_they_heard(booths, organizer):
    ann = booths[0]

    def review(take, **decision):
        return organizer.post(url("takes-review"), {"take": take.pk, **decision}, follow=True).text

    ann.send(spoken())
    first = Take.objects.get()
    assert "Say what the actor should do" in review(first, note=" ")
    review(first, note="More impatient.")
    assert {"state": "again", "note": "More impatient."}.items() <= ann.open()["take"].items()
    ann.send(spoken(before=0.5))
    assert "replaced or withdrawn" in review(first, accept="on")
    assert "More impatient." in organizer.get(url("takes")).text
    review(Take.objects.get(state="pending"), accept="on")
    late = ann.send(spoken(before=0.6)).json()
    assert ("has been accepted" in late["refusal"], late["take"]["state"]) == (True, "accepted")
    assert len(list(stored_files("takes/"))) == 2


def test_only_takes_that_say_their_line_are_accepted_unheard(booths, organizer):
    for booth in booths:
        booth.send(spoken())
    with transcription_server(lambda seconds: (401, {"error": {"message": "No such key."}})) as server:
        choose_transcriber("stand-in", server.url)
        run_due_jobs()
        assert "Try again" in organizer.get(url("takes")).text
        organizer.post(url("takes-accept"))
        assert not Take.objects.filter(state="accepted").exists()
        server.answer = lambda seconds: (200, {"text": "Wait how long does it take?"})
        organizer.post(url("takes-transcribe"))
        run_due_jobs()
    organizer.post(url("takes-accept"))
    outcomes = Take.objects.values_list("actor__name", "error_rate", "state")
    assert list(outcomes) == [("Bob", 1, "pending"), ("Ann", pytest.approx(1 / 6), "accepted")]


def test_a_withdrawal_deletes_all_of_one_actor_s_audio(booths, organizer):
    ann, bob = booths
    for booth, before in ((ann, 0.4), (ann, 0.5), (bob, 0.4)):
        booth.send(spoken(before=before))
    page = organizer.post(url("actor-withdraw", ann.actor.pk), follow=True)
    assert "takes were deleted" in page.text
    assert list(stored_files("takes/")) == [Take.objects.get().storage_name]
    assert ann.send(spoken()).status_code == 404
    assert dict(organizer.get(url("actors")).context["uncast"]) == {("en", "Test"): 1}
    with pytest.raises(InputError, match="test split"):
        add_actor(ann.actor.challenge, "Ann", "en", "dev", by=None)


def test_backups_pruning_and_the_doctor_know_of_takes(booths, humdial, tmp_path):
    ann = booths[0]
    ann.send(spoken())
    replaced = Take.objects.get().storage_name
    ann.send(spoken(before=0.5))
    kept = Take.objects.get().storage_name
    assert unused_takes() == []
    for name in (replaced, kept):
        os.utime(default_storage.path(name), (0, 0))
    assert humdial("prune", "--dry-run").stdout.split() == [replaced]
    humdial("prune")
    manifest = save_backup(tmp_path / "backup.zip")
    assert manifest.tables["authoring.take"].rows == 1
    assert [name for name in zipfile.ZipFile(tmp_path / "backup.zip").namelist() if "takes/" in name] == [
        f"store/{kept}"
    ]
    delete_audio_of(ann.actor)
    assert [(damage.file, damage.owner) for damage in find_damage()] == [(kept, "the take of line 2 of s1 by Ann")]
