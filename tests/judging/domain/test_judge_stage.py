import base64
import io
from datetime import timedelta

import pytest
import soundfile
from django.core import serializers
from django.db.models import F
from django.utils import timezone

from benchmarks.harness.stand_in_judge import audio_of, material_of, scores_for
from benchmarks.installation import free_port
from challenge.common.problems import Message
from challenge.domain.challenges import replace_protocol
from challenge.jobs.execution import run_due_jobs
from challenge.jobs.runs import pause_run, resume_run, run_progress, start_run, warnings_before_run
from challenge.models import Job, LogEntry, Response, Run
from challenge.protocol import Text
from judging.domain.judge_progress import judging_progress
from judging.domain.judge_settings import remove_judge, save_judge
from judging.domain.judge_stage import list_cases
from judging.domain.judges import add_comparison, default_judge, make_official
from judging.domain.trials import last_trial, load_script, start_trial
from judging.domain.verdict_jobs import give_verdict
from judging.domain.verdicts import counting_verdicts
from judging.llm import prompts
from judging.models import Judge, Measurement, Verdict


def work_through(run):
    """Skips each wait, and keeps the order in which the jobs would have come due."""
    run_due_jobs()
    waiting = run.jobs.filter(state=Job.State.PENDING, held=False)
    while first := waiting.order_by("due_at").first():
        waiting.update(due_at=F("due_at") - (first.due_at - timezone.now()))
        run_due_jobs()
    run.refresh_from_db()


def test_a_run_scores_every_reply_but_the_penalised_and_a_second_asks_nothing(track1, stand_in, run_judge):
    run = run_judge(track1)
    unpenalised = {each.pk for each in Response.objects.all() if set(each.faults) <= {"no_audio"}}
    assert run.state == Run.State.DONE
    assert set(counting_verdicts(track1)) == unpenalised < {each.pk for each in Response.objects.all()}
    asked = len(stand_in.requests)
    assert f"{asked * 100:,} sent, {asked * 20:,} received" in str(run_progress(run)[0].summary)
    assert not run_judge(track1).jobs.filter(stage="judge").exists()


def test_a_verdict_keeps_its_prompt_reply_model_and_settings(one_reply, track1, stand_in, run_judge):
    run_judge(track1)
    verdict, (request,) = Verdict.objects.get(), stand_in.requests
    assert verdict.scores == {"task3_d1": scores_for(material_of(request), "task3_d1", [1, 2, 3, 4, 5])}
    assert verdict.prompt == "\n\n".join(message["content"] for message in request["messages"])
    assert "A simulated verdict." in verdict.raw_reply
    assert verdict.model == "stand-in"
    assert verdict.settings == {"temperature": 0, "max_tokens": 4096, "response_format": "json_schema"}
    assert verdict.reply == one_reply.content["replies"][-1]
    assert not audio_of(request)


def test_a_judge_that_takes_audio_hears_the_reply_and_scores_all_three(
    one_reply, track1, stand_in, run_judge, settings
):
    settings.HUMDIAL_JUDGE_AUDIO = True
    run_judge(track1)
    (part,) = audio_of(stand_in.requests[0])
    sound = soundfile.info(io.BytesIO(base64.b64decode(part["input_audio"]["data"])))
    assert (sound.samplerate, sound.channels) == (16_000, 1)
    assert sound.duration == pytest.approx(one_reply.audio["reply"]["seconds"], abs=0.01)
    assert set(Verdict.objects.get().scores) == {"task3_d1", "task3_d2", "task3_d3"}


def test_equal_requests_are_paid_for_once_but_each_repeat_is_asked(one_reply, track1, stand_in, run_judge):
    twin = Response.objects.filter(item=one_reply.item, team__name="Basalt")
    twin.update(current=True, content=one_reply.content, faults=[])
    add_comparison(track1, default_judge(), repeats=2)
    run_judge(track1)
    assert len(stand_in.requests) == 2
    assert sorted(Verdict.objects.values_list("repeat", "cached")) == [(0, False), (0, True), (1, False), (1, True)]


def test_a_changed_rubric_is_judged_again_and_the_old_verdict_stays(one_reply, track1, stand_in, run_judge):
    run_judge(track1)
    replace_protocol(track1, track1.protocol_source.replace("5 has no fault", "5 is flawless"))
    assert (counting_verdicts(track1), judging_progress(track1).outdated) == ({}, 1)
    run_judge(track1)
    old, new = Verdict.objects.all()
    assert ("flawless" in old.prompt, "flawless" in new.prompt) == (False, True)
    assert counting_verdicts(track1)[one_reply.pk].id == new.pk


def test_other_settings_set_verdicts_aside_until_they_are_undone(one_reply, track1, stand_in, run_judge):
    run_judge(track1)
    judge = default_judge()
    for changes, counts in (({"max_tokens": 99}, True), ({"temperature": 1}, False), ({"temperature": 0}, True)):
        vars(judge).update(changes)
        save_judge(judge)
        assert (one_reply.pk in counting_verdicts(track1)) == counts
    assert track1.log.filter(action="judge.changed").count() == 2


def test_a_verdict_on_an_older_measurement_waits_for_the_next_run(one_reply, track1, stand_in, run_judge):
    run_judge(track1)
    Measurement.objects.create(response=one_reply, scorer="any", values={})
    assert counting_verdicts(track1) == {}
    run_judge(track1)
    assert (list(counting_verdicts(track1)), len(stand_in.requests)) == ([one_reply.pk], 1)


def test_an_upgrade_that_rewords_the_prompts_frame_changes_no_score(
    one_reply, track1, stand_in, run_judge, monkeypatch
):
    run_judge(track1)
    monkeypatch.setattr(prompts, "ON_MATERIAL", Text({"en": "Other words."}))
    assert one_reply.pk in counting_verdicts(track1)


def test_passing_faults_cost_tries_and_not_the_verdict(one_reply, track1, stand_in, run_judge):
    stand_in.faults += ["500", "nothing", "rubbish", "429", "off-scale", "thinking"]
    run_judge(track1)
    assert [verdict.status for verdict in Verdict.objects.all()] == ["unscored", "unscored", "scored"]
    assert counting_verdicts(track1)[one_reply.pk].scores == stand_in.verdict(stand_in.requests[0])["scores"]
    assert "could not be read" in stand_in.requests[-1]["messages"][0]["content"]


def test_a_reply_cut_off_before_its_scores_is_asked_again_with_more_room(one_reply, track1, stand_in, run_judge):
    stand_in.faults += ["cut-short", "truncated"]
    run_judge(track1)
    assert [request["max_tokens"] for request in stand_in.requests] == [4096, 8192]
    assert one_reply.pk in counting_verdicts(track1)


def test_tries_end_with_the_reply_unscored_and_the_next_run_asks_again(one_reply, track1, stand_in, run_judge):
    stand_in.faults += ["rubbish"] * 6
    assert run_judge(track1).jobs.get(stage="judge").state == Job.State.FAILED
    last = Verdict.objects.last()
    assert (len(stand_in.requests), counting_verdicts(track1)) == (6, {})
    assert "weather" in last.raw_reply and "<material" in last.prompt
    assert judging_progress(track1).failures == [(Message("The judge's reply holds no verdict."), 1)]
    run_judge(track1)
    assert judging_progress(track1).overall.scored == 1


def test_retry_after_holds_back_every_request_to_that_judge(track1, stand_in):
    stand_in.retry_after = "600"
    stand_in.faults.append("429")
    run = start_run(track1, stages=["judge"])
    run_due_jobs()
    assert len(stand_in.requests) == 1
    assert not run.jobs.filter(stage="judge", due_at__lt=timezone.now() + timedelta(seconds=400)).exists()


@pytest.mark.parametrize(
    ("setting", "words"), [("HUMDIAL_JUDGE_KEY", "refused the key"), ("HUMDIAL_JUDGE_MODEL", "no model")]
)
def test_a_wrong_key_or_model_stops_the_run_at_once_and_mending_it_goes_on(
    track1, stand_in, run_judge, settings, setting, words
):
    setattr(settings, setting, "something-mistaken")
    run = run_judge(track1)
    assert (run.state, len(stand_in.requests), Verdict.objects.count()) == (Run.State.STOPPED, 1, 0)
    assert words in str(Message.from_json(run.error))
    setattr(settings, setting, stand_in.environment[setting])
    Response.objects.filter(item__task__in=["task1", "task2"]).update(current=False)
    assert run_judge(track1).state == Run.State.DONE
    assert len(counting_verdicts(track1)) == len(list_cases(track1)) > 0


def test_a_judge_that_is_out_of_reach_stops_the_run(one_reply, track1, stand_in, run_judge, settings):
    settings.HUMDIAL_JUDGE_URL = f"http://127.0.0.1:{free_port()}/v1"
    assert "Cannot reach the judge" in str(Message.from_json(run_judge(track1).error))


@pytest.mark.parametrize("fault", ["500", "nothing", "rubbish", "429"])
def test_a_judge_that_fails_on_everything_stops_the_run_early_and_resuming_loses_nothing(track1, stand_in, fault):
    stand_in.faults += [None] * 3 + [fault] * 1000
    run = start_run(track1, stages=["judge"])
    work_through(run)
    assert run.state == Run.State.STOPPED
    assert "one reply after another" in str(Message.from_json(run.error))
    assert not run.jobs.filter(state=Job.State.FAILED).exists()
    assert fault == "429" or len(stand_in.requests) < len(list_cases(track1))
    stand_in.faults.clear()
    resume_run(run)
    work_through(run)
    assert (run.state, len(counting_verdicts(track1))) == (Run.State.DONE, len(list_cases(track1)))


def test_scattered_faults_and_a_burst_of_429s_neither_stop_the_run_nor_cost_a_verdict(track1, stand_in):
    stand_in.fault_rate, stand_in.retry_after = 0.3, ""
    stand_in.faults += ["429"] * 40
    run = start_run(track1, stages=["judge"])
    work_through(run)
    assert (run.state, len(counting_verdicts(track1))) == (Run.State.DONE, len(list_cases(track1)))


def test_replies_on_which_a_working_judge_always_fails_do_not_stop_the_run(track1, stand_in):
    stand_in.objection = lambda request, key: (500, "No.") if len(material_of(request)) % 3 == 0 else None
    run = start_run(track1, stages=["judge"])
    work_through(run)
    assert run.state == Run.State.DONE
    assert 10 <= judging_progress(track1).overall.failed < len(list_cases(track1))


def test_a_stopped_run_can_be_resumed_after_its_judge_was_removed(one_reply, track1, stand_in, run_judge):
    judge = Judge.objects.create(name="Mistyped", url=stand_in.url, model="other", key=stand_in.key)
    make_official(track1, judge)
    run = run_judge(track1)
    assert run.state == Run.State.STOPPED
    remove_judge(judge)
    resume_run(run)
    run_due_jobs()
    assert run.jobs.get(stage="judge").state == Job.State.DONE


def test_a_paused_run_asks_nothing_until_it_is_resumed(one_reply, track1, stand_in):
    stand_in.retry_after = "600"
    stand_in.faults.append("429")
    run = start_run(track1, stages=["judge"])
    run_due_jobs()
    pause_run(run)
    run.jobs.update(due_at=timezone.now())
    run_due_jobs()
    assert len(stand_in.requests) == 1
    resume_run(run)
    run_due_jobs()
    assert one_reply.pk in counting_verdicts(track1)


def test_a_job_that_runs_twice_gives_one_verdict(one_reply, track1, stand_in, run_judge):
    give_verdict(run_judge(track1).jobs.get(stage="judge"))
    assert (Verdict.objects.count(), len(stand_in.requests)) == (1, 1)


def test_with_no_judge_the_run_finishes_and_says_how_to_add_one(track1, run_judge):
    run = run_judge(track1)
    assert run.state == Run.State.DONE
    assert "HUMDIAL_JUDGE_URL" in str(Message.from_json(run.notes[0]))


def test_the_environments_key_is_neither_stored_nor_logged(one_reply, track1, stand_in, run_judge, caplog):
    caplog.set_level("DEBUG")
    stand_in.score = lambda material, dimension, levels: stand_in.key  # a server that echoes it
    run_judge(track1)
    rows = [row for model in (Judge, Verdict, Job, Run, LogEntry) for row in model.objects.all()]
    stored = serializers.serialize("json", rows)
    assert "[key]" in stored
    assert stand_in.key not in stored + caplog.text


def test_track_two_is_labelled_on_the_same_machinery(track2, stand_in, run_judge):
    run_judge(track2)
    labels = [verdict.scores["behaviour"] for verdict in counting_verdicts(track2).values()]
    assert len(labels) == len(list_cases(track2)) > 0
    assert set(labels) <= set(track2.protocol.dimension("behaviour").values)


def test_a_judge_that_gives_everything_five_fails_its_test_and_is_warned_of(track1, stand_in):
    stand_in.score = lambda material, dimension, levels: 5
    assert start_trial(default_judge()) == start_trial(default_judge())
    run_due_jobs()
    assert len(stand_in.requests) == 16
    assert "only 0 of 8" in str(warnings_before_run(track1)[0])


def test_a_judge_that_tells_the_pairs_apart_passes_until_its_settings_change(track1, stand_in):
    good = [text for pair in load_script().pairs for text in pair.good.root.values()]
    stand_in.score = lambda material, dimension, levels: 4 if any(text in material for text in good) else 2
    start_trial(default_judge())
    run_due_jobs()
    assert last_trial(default_judge()).passed
    assert warnings_before_run(track1) == []
    Judge.objects.update(temperature=1)
    assert last_trial(default_judge()) is None
