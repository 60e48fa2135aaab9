import shutil

import pytest
from django.utils import timezone

from challenge.common import registry
from challenge.common.problems import Message
from challenge.domain.challenges import replace_protocol
from challenge.jobs.execution import run_due_jobs
from challenge.jobs.runs import start_run
from challenge.models import Job, Response, Run
from humdial import measure
from humdial.demo.challenges import import_corpus
from judging.domain.transcriber_choice import choose_transcriber, chosen_transcriber
from judging.domain.word_coverage import word_coverage
from judging.maths.same_words import SAME_WORDS
from judging.models import Measurement, SpeechAnalysis, TranscriberChoice
from judging.scorers import signals
from scoring.domain.evidence import compute_results
from tests.fixtures.benchmark_files import write_audio, write_json
from tests.fixtures.stand_in_transcriber import transcription_server, two_words_a_second

CURRENT = Measurement.objects.filter(current=True)


def run(challenge):
    started = start_run(challenge, stages=["measure", "transcribe"])
    run_due_jobs()
    started.refresh_from_db()
    return started


def retry_now():
    Job.objects.filter(state="pending").update(due_at=timezone.now())
    run_due_jobs()


@pytest.fixture
def detections(monkeypatch):
    """The real detector, counted. It fails once at the call that `fail_at` names."""

    def counted(samples):
        counted.calls += 1
        if counted.calls == counted.fail_at:
            raise MemoryError
        return real(samples)

    real, counted.calls, counted.fail_at = signals.find_speech, 0, None
    monkeypatch.setattr(signals, "find_speech", counted)
    return counted


@pytest.fixture
def server():
    with transcription_server() as server:
        yield server


def test_each_recording_is_analysed_once_for_all_teams_and_challenges(small, small_corpus, detections):
    assert run(small).state == Run.State.DONE
    assert (CURRENT.filter(scorer="duplex-timing").count(), CURRENT.filter(scorer="duplex-rules").count()) == (6, 4)
    assert detections.calls == 3 + 6 + 4  # inputs, outputs, clean outputs
    assert not run(small).jobs.exclude(stage="").exists()
    run(import_corpus("Again", "humdial-track2", small_corpus))
    assert (detections.calls, CURRENT.count()) == (13, 20)


def test_a_job_that_broke_off_goes_on_where_it_stopped(small, detections):
    detections.fail_at = 6
    run(small)
    kept = set(CURRENT.values_list("id", flat=True))
    retry_now()
    assert 0 < len(kept) < CURRENT.count() == Measurement.objects.count() == 10
    assert detections.calls == 13 + 1


def test_other_options_supersede_the_measurements_that_they_touch(small):
    run(small)
    replace_protocol(small, small.protocol_source.replace("latencies = true", "latencies = false"))
    assert set(CURRENT.values_list("response__item__task", flat=True)) == {"talk_to_others", "pause"}
    run(small)
    assert set(Measurement.objects.filter(current=False).values_list("response__item__task", flat=True)) == {"ask"}
    assert CURRENT.count() == 10


def test_a_missing_output_is_measured_as_nothing(small):
    Response.objects.filter(item__task="ask").update(audio={}, faults=["missing"])
    run(small)
    assert [measurement.values for measurement in CURRENT.filter(response__item__task="ask")] == [{}] * 4


def test_nothing_is_transcribed_until_someone_needs_the_words(small):
    assert "no judge needs the words" in str(Message.from_json(run(small).notes[0]))
    assert [(row.total, row.ready) for row in word_coverage(small)] == [(2, 0), (2, 0)]


def test_a_judge_makes_words_needed(small, settings):
    settings.HUMDIAL_JUDGE_URL, settings.HUMDIAL_JUDGE_MODEL = "http://judge.invalid/v1", "judge"
    [job] = registry.stages["transcribe"].plan(start_run(small))
    assert len(job.payload["items"]) == 2


def test_only_the_outputs_of_labelled_items_are_transcribed_and_only_once(small, server):
    choose_transcriber("parakeet", server.url)
    run(small)
    run(small)
    assert len(server.requests) == 8
    assert set(CURRENT.values_list("scorer", "transcriber")) == {
        ("duplex-timing", ""),
        ("duplex-rules", chosen_transcriber().signature),
    }
    assert [(row.total, row.transcribed) for row in word_coverage(small)] == [(2, 2), (2, 2)]
    assert all(m.values["first_response"]["words"] is None for m in CURRENT.filter(scorer="duplex-timing"))

    for model, requests in (("paraformer", 16), ("parakeet", 16)):
        choose_transcriber(model, server.url)
        run(small)
        assert len(server.requests) == requests
        assert CURRENT.filter(transcriber__startswith=model).count() == 4


@pytest.mark.parametrize("words", ["Thank you for watching.", "", None])
def test_a_transcriber_that_hears_the_same_in_everything_is_warned_of(db, server, words, tmp_path, monkeypatch):
    """None stands for a transcriber whose words follow the audio."""
    server.answer = two_words_a_second if words is None else lambda seconds: (200, {"text": words})
    for number, line in enumerate(["en-system-ask", "en-system-repeat", "en-system-answer1"]):
        sample = tmp_path / f"testset/candor_turn_taking/{number}"
        write_audio(sample / "input.wav", 4, [(0, "en-user-q1")])
        write_audio(sample / "output.wav", 4 + 2 * number, [(2, line)])
        write_json(sample / "turn_taking.json", [{"timestamp": [1, 1.4]}])
    shutil.copytree(tmp_path / "testset", tmp_path / "submissions/Talker")
    monkeypatch.setenv("HUMDIAL_ASR_URL", server.url)
    monkeypatch.setenv("HUMDIAL_ASR_MODEL", f"writes {words}")
    run(challenge := import_corpus("Turns", "full-duplex-bench", tmp_path))
    notes = [str(note.message) for note in compute_results(challenge, intervals=False).notes if note.warning]
    measured = [warning.message for warning in measure(tmp_path / "testset", protocol="full-duplex-bench").warnings]
    assert (f"Talker: {SAME_WORDS}" in notes, SAME_WORDS in measured) == (words is not None,) * 2


def test_a_cached_transcript_that_took_a_segment_for_a_word_is_made_again(small, server):
    choose_transcriber("parakeet", server.url)
    run(small)
    cached = SpeechAnalysis.objects.filter(key__contains="parakeet").order_by("key")
    right = list(cached.values_list("rows", flat=True))
    cached.filter(key=cached[0].key).update(rows=[["all that was said", 12, 17]])
    server.requests.clear()
    run(small)
    run(small)
    assert (len(server.requests), list(cached.values_list("rows", flat=True))) == (1, right)
    assert Measurement.objects.filter(current=False, lacks_words=True).exclude(transcriber="").count() == 1


def test_the_key_is_stored_encrypted_and_one_that_cannot_be_read_stops_the_run(small, server):
    choose_transcriber("parakeet", server.url, "sk-secret")
    assert "sk-secret" not in TranscriberChoice.objects.get().key
    assert chosen_transcriber().key == "sk-secret"
    TranscriberChoice.objects.update(key="encrypted:elsewhere")
    assert "another installation" in str(Message.from_json(run(small).error))
    assert server.requests == []


def test_supplied_words_are_not_transcribed(worded, server):
    choose_transcriber("parakeet", server.url)
    assert run(worded).state == Run.State.DONE
    assert server.requests == []
    assert [(row.total, row.supplied) for row in word_coverage(worded)] == [(2, 2)] * 2


def test_a_wrong_key_stops_the_run_at_once_and_keeps_the_estimates(small, server):
    server.answer = lambda seconds: (401, "")
    choose_transcriber("parakeet", server.url, "wrong")
    stopped = run(small)
    assert (stopped.state, len(server.requests), CURRENT.count()) == (Run.State.STOPPED, 1, 10)
    assert "refused the key" in str(Message.from_json(stopped.error))
    server.answer = two_words_a_second
    assert run(small).state == Run.State.DONE


def test_a_busy_server_is_asked_again_only_for_what_it_missed(small, server):
    server.answer = lambda seconds: (503, "") if len(server.requests) == 2 else two_words_a_second(seconds)
    choose_transcriber("parakeet", server.url)
    run(small)
    retry_now()
    assert (Run.objects.get().state, len(server.requests)) == (Run.State.DONE, 9)


def test_a_server_that_stays_down_stops_the_run(small, server):
    server.answer = lambda seconds: (503, "")
    choose_transcriber("parakeet", server.url)
    run(small)
    assert len(server.requests) == 1  # the other items wait too
    for _ in range(4):
        retry_now()
    assert Run.objects.get().state == Run.State.STOPPED
