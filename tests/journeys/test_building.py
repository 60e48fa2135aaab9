"""From drafted scripts to scores in both tracks, in a real browser whose microphone plays the corpus's voices."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection
from playwright.sync_api import expect

from authoring.domain.plans import material_of, save_material
from authoring.models import Take
from benchmarks.harness.organizer import Visitor
from benchmarks.harness.stand_in_streams import Script, StandInStream
from challenge.audio.decoding import decode_audio
from challenge.domain.challenges import create_challenge
from challenge.domain.imports import latest_testset_job
from challenge.domain.teams import add_team
from challenge.jobs.execution import run_due_jobs
from challenge.jobs.runs import start_run
from challenge.protocol import read_protocol_source
from challenge.storage.audio import open_audio
from driving.domain.drives import start_drive
from driving.models import LiveSystem
from humdial.demo.corpus.lines import samples_of, text_of
from judging.domain.transcriber_choice import choose_transcriber
from judging.maths.likeness import cepstra, match_sound
from judging.maths.timing import Span
from scoring.domain.results_cache import current_results
from tests.fixtures.browser import serious_accessibility_findings
from tests.fixtures.recording_page import RecordingPage
from tests.fixtures.stand_in_transcriber import transcription_server

pytestmark = pytest.mark.browser
# The corpus's shortest lines that pass as drafts, since every second of them is spoken in real time.
DIALOGUE = ["en-user-ask", "en-user-wait", "en-user-q1"]
INTERRUPTION = ["zh-user-shift", "zh-user-wait"]
WORDS = {"turn1": DIALOGUE[0], "turn2": DIALOGUE[1], "question": DIALOGUE[2], "premise": "en-user-d3t1"}
WORDS |= {"line1": INTERRUPTION[0], "line2": INTERRUPTION[1]}


def work():
    """Drives need an event loop, and Playwright has this thread's."""
    with ThreadPoolExecutor(1) as worker:
        worker.submit(run_due_jobs).result()
        worker.submit(lambda: connection.close()).result()


class Builder(Visitor):
    def open(self, challenge, section):
        self.page.goto(f"/c/{challenge.slug}/testset/build/{section}")

    def cast_one_script(self, challenge, language, task, actor):
        """Drafts and approves it, and returns the link of the actor who has it."""
        self.open(challenge, "scripts/draft/")
        self.fill(**{f"{language}/{task}/test": 1})
        self.follow("text=Start drafting")
        work()
        self.open(challenge, "")
        self.follow("text=Approve all drafts with no flag (1)")
        self.open(challenge, "actors/")
        self.page.select_option("main [name=language]", language)
        self.send_form(names=actor)
        link = self.page.input_value(".copy input")
        self.open(challenge, "actors/")
        self.follow("text=Cast the scripts")
        return link

    def review(self, challenge, *decisions):
        """By keyboard alone. A decision is None to accept the take, or the note for the actor."""
        work()
        self.open(challenge, "takes/")
        for note in decisions:
            expect(self.page.locator("#take:not(.htmx-added)")).to_be_focused()
            shown = self.page.locator("#take").element_handle()
            self.page.keyboard.type(f"r{note}\n" if note else "a")
            shown.wait_for_element_state("hidden")
        expect(self.page.locator(".empty")).to_contain_text("No take waits")

    def assemble_and_import(self, challenge, **silences):
        self.open(challenge, "assemble/")
        if silences:
            self.page.click("main details summary")
            self.fill(**silences)
        self.follow("button[value=test]")
        work()
        self.page.reload()
        self.follow("text=Import as the test set")
        work()
        assembling, importing = challenge.assemblies.get().job, latest_testset_job(challenge)
        assert (assembling.result["problems"], importing.state, importing.result["problems"]) == ([], "done", [])
        challenge.refresh_from_db()


def at_the_microphone(page, microphone_file, link):
    actor = RecordingPage(page, microphone_file)
    actor.consent(link)
    actor.turn_on()
    expect(page.locator("#next")).to_be_disabled()
    actor.say("zh-user-backchannel", "heard-well")
    actor.next()
    return actor


def line_heard_in(audio, start=0, end=99):
    """Which of the spoken lines this stretch of an item's audio sounds most like."""
    with open_audio(audio["sha256"]) as file:
        heard = cepstra(decode_audio(file)[0][:, 0], [Span(start, end)])
    voices = {name: cepstra(samples_of(name, 16_000), [Span(0, 99)]) for name in DIALOGUE + INTERRUPTION}
    return max(voices, key=lambda name: match_sound(heard, voices[name]).likeness)


def drive_and_score(challenge, system):
    drive = start_drive(system, add_team(challenge, "Stand-in"))
    work()
    drive.refresh_from_db()
    assert drive.state == "done"
    start_run(challenge)
    work()
    return {value.dimension: value.value for value in current_results(challenge).results.items}


def test_scripts_are_performed_assembled_driven_and_scored(
    transactional_db, page_of, microphone_file, administrator, stand_in, chat_system, monkeypatch
):
    monkeypatch.setattr("authoring.drafting.outlines.TURNS", (3,))
    stand_in.write = lambda prompt, key: text_of(WORDS[key.split("_")[0]])
    stand_in.score = lambda material, dimension, levels: "C_RESPOND" if "C_RESPOND" in levels else levels[-1]
    track1, track2 = (
        create_challenge(name, read_protocol_source(name)) for name in ("humdial-track1", "humdial-track2")
    )
    save_material(track1, "en", material_of(track1, "en").model_copy(update={"questions": {"task1": []}}))
    builder = Builder(page_of(administrator))
    reply = (samples_of("zh-system-wait", 24_000) * 32_767).astype("<i2").tobytes()  # A tone may not count as speech.
    with transcription_server() as transcriber, StandInStream("realtime", Script(reply=reply)) as stream:
        choose_transcriber("stand-in", transcriber.url)

        ann = at_the_microphone(page_of(), microphone_file, builder.cast_one_script(track1, "en", "task1", "Ann"))
        ann.say(DIALOGUE[0], "faulty", gain=4)
        expect(ann.shown("faulty")).to_contain_text("Too loud")
        assert serious_accessibility_findings(ann.page) == []
        for name in DIALOGUE[1:]:
            ann.next()
            expect(ann.page.locator("#line-text")).to_have_text(text_of(name))
            ann.say(name)
        expect(ann.shown("finished")).to_be_visible()
        builder.review(track1, "Softer, please.", None, None)
        ann.page.reload()
        ann.turn_on()
        ann.next()
        expect(ann.shown("asked")).to_contain_text("Softer, please.")
        ann.say(DIALOGUE[0])
        ann.page.keyboard.press("l")
        ann.page.wait_for_function("() => document.getElementById('playback').currentTime > 0")
        ann.page.close()
        builder.review(track1, None)

        link = builder.cast_one_script(track2, "zh", "wait", "王芳")
        wang = at_the_microphone(page_of(phone=True), microphone_file, link)
        wang.say(INTERRUPTION[0])
        wang.page.tap("#next")
        wang.page.context.set_offline(True)
        wang.say(INTERRUPTION[1], "kept")
        expect(wang.shown("offline")).to_contain_text("网络已断开")
        wang.page.goto("about:blank")
        assert track2.actors.get().takes.count() == 1
        wang.page.context.set_offline(False)
        wang.page.goto(link)
        expect(wang.shown("finished")).to_be_visible()
        wang.page.close()
        builder.review(track2, None, None)

        for take in Take.objects.all():
            assert [take.settings[name] for name in ("echoCancellation", "noiseSuppression", "autoGainControl")] == [
                0
            ] * 3
            assert take.transcript

        builder.assemble_and_import(track1)
        builder.assemble_and_import(track2, gap=1, tail=1.5)
        builder.page.close()
        dialogue, item = track1.items.get(task="task1"), track2.items.get()
        assert [line_heard_in(dialogue.audio[f"turn{turn}"]) for turn in range(3)] == DIALOGUE
        segments = item.content["segments"]
        assert [line_heard_in(item.audio["input"], each["start"], each["end"]) for each in segments] == INTERRUPTION
        assert segments[1]["start"] - segments[0]["end"] == pytest.approx(1, abs=0.01)

        scores = drive_and_score(track1, chat_system)
        assert [scores[key] for key in ("task1_d1", "task1_d2", "task1_d3", "task3_d1")] == [5] * 4
        live = LiveSystem.objects.create(name="Live", kind="realtime", url=stream.url, model=stream.model)
        scores = drive_and_score(track2, live)
        assert (scores["success"], scores["first_response_delay"] > 0) == (1, True)
