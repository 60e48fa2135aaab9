"""What follows from a judge's settings and from the ways of its server: in runs, in its test and in its form."""

from datetime import timedelta

import pytest
from django.db import connection
from django.urls import reverse
from django.utils import timezone

from benchmarks.harness.stand_in_judge import FORBIDDEN
from challenge.common.problems import Message
from challenge.common.text import digest_of
from challenge.jobs.execution import run_due_jobs
from challenge.jobs.runs import start_run
from challenge.models import Job, Response, Run
from challenge.storage.encryption import KEY_FILE, decrypt
from challenge.storage.files import DamagedFile
from humdial.terminal import _tell_of_wait
from judging.domain.judge_progress import judging_progress
from judging.domain.judge_settings import save_judge
from judging.domain.judges import default_judge, make_official
from judging.domain.trials import last_trial, start_trial
from judging.domain.verdicts import counting_verdicts
from judging.models import Judge, Trial, Verdict
from tests.fixtures.forms import hidden_inputs
from tests.fixtures.judge_client import FORM


@pytest.fixture
def judge(db, stand_in):
    save_judge(Judge(name="Mine", url=stand_in.url, model=stand_in.model, key=stand_in.key))
    return Judge.objects.get()


@pytest.fixture
def two_replies(track1):
    """One that is judged on text, and one that may be heard."""
    english = Response.objects.filter(team__name="Aurora", item__language="en")
    replies = [english.filter(item__task=task).first() for task in ("task1", "task3")]
    Response.objects.exclude(pk__in=[reply.pk for reply in replies]).update(current=False)
    return replies


def test_a_flagged_reply_stays_unscored_and_the_run_goes_on(track1, two_replies, stand_in, run_judge):
    stand_in.server, (flagged, other) = "openrouter", two_replies
    flagged.content["replies"][-1] = FORBIDDEN
    flagged.save()
    assert run_judge(track1).state == Run.State.DONE
    assert set(counting_verdicts(track1)) == {other.pk}


def test_a_model_that_needs_audio_scores_what_it_hears_and_names_the_rest(
    track1, two_replies, stand_in, run_judge, settings
):
    stand_in.server = "openai-audio"
    assert "if audio is on" in str(Message.from_json(run_judge(track1).error))
    settings.HUMDIAL_JUDGE_AUDIO = True
    assert run_judge(track1).state == Run.State.DONE
    assert set(counting_verdicts(track1)) == {two_replies[1].pk}
    ((cause, count),) = judging_progress(track1).failures
    assert "choose another judge" in str(cause) and count == 1
    start_trial(default_judge())
    run_due_jobs()
    assert last_trial(default_judge()).complete


def test_a_wait_is_explained_on_the_page_and_once_on_the_command_line(
    track1, one_reply, stand_in, member, client_of, capsys
):
    stand_in.retry_after = "600"
    stand_in.faults.append("429")
    run = start_run(track1, stages=["judge"])
    run_due_jobs()
    page = client_of(member(track1)).get(reverse("judge", args=[track1.slug])).text
    assert "The next try is in" in page and "asks for fewer requests" in page
    _tell_of_wait(run, _tell_of_wait(run, timezone.now()))
    assert capsys.readouterr().err.count("asks for fewer requests") == 1


def test_a_test_that_must_wait_says_so_and_goes_on(track1, judge, stand_in, member, client_of):
    stand_in.retry_after = "600"
    stand_in.faults += [None, None, "429"]
    start_trial(judge)
    run_due_jobs()
    page = client_of(member(track1)).get(reverse("judge-detail", args=[track1.slug, judge.pk])).text
    assert "The test waits until" in page and "asks for fewer requests" in page
    assert Job.objects.filter(kind="judge.trial", due_at__gt=timezone.now() + timedelta(minutes=5)).update(
        due_at=timezone.now()
    )
    run_due_jobs()
    assert last_trial(judge).complete and len(stand_in.requests) == 17


CHANGES = {"url": "http://127.0.0.1:9/v1", "model": "other", "key": "another", "takes_audio": True, "timeout": 9}
CHANGES |= {"temperature": 1, "max_tokens": 99, "parameters": {"top_k": 1}}


@pytest.mark.parametrize("first_version", [False, True])
def test_a_test_result_ends_with_any_setting_that_bears_on_it(judge, first_version):
    start_trial(judge)
    stamp = (
        digest_of([judge.url, judge.model, judge.request_parameters]) if first_version else Trial.objects.get().setup
    )
    for name, value in {"name": "Renamed", "concurrency": 1, **CHANGES}.items():
        judge.save()
        Trial.objects.update(setup=stamp)
        changed = Judge.objects.get()
        setattr(changed, name, value)
        save_judge(changed)
        assert (last_trial(Judge.objects.get()) is None) == (name in CHANGES), name


def test_a_test_result_ends_with_the_environments_key_and_the_page_says_so(
    track1, stand_in, settings, member, client_of
):
    start_trial(judge := default_judge())
    settings.HUMDIAL_JUDGE_KEY = "another"
    assert "Test it again" in client_of(member(track1)).get(reverse("judge-detail", args=[track1.slug, judge.pk])).text


def test_a_test_that_was_queued_under_other_settings_is_not_run_under_the_new_ones(judge, stand_in):
    earlier = start_trial(judge)
    judge.temperature = 1
    save_judge(judge)
    assert start_trial(judge) != earlier
    run_due_jobs()
    earlier.refresh_from_db()
    assert earlier.outcomes == [] and last_trial(judge).complete


def test_a_settings_form_opened_earlier_does_not_undo_another_change(track1, administrator, client_of):
    admin = client_of(administrator)
    admin.post(reverse("judge-add", args=[track1.slug]), FORM)
    address = reverse("judge-settings", args=[track1.slug, Judge.objects.get().pk])
    mine = {**FORM, **hidden_inputs(admin.get(address)), "new_key": "", "tries": 9}
    admin.post(address, {**FORM, "temperature": 0.6, "parameters": '{"top_k": 20}', "new_key": "their-key"})
    assert "Temperature: from “0.0” to “0.6”" in str(Message.from_json(track1.log.get(action="judge.changed").message))
    refused = admin.post(address, mine)
    assert "Nothing was saved" in refused.text and Judge.objects.get().tries == 2
    admin.post(address, refused.context["form"].data)
    judge = Judge.objects.get()
    assert (judge.tries, judge.temperature, judge.parameters, decrypt(judge.key)) == (
        9,
        0.6,
        {"top_k": 20},
        "their-key",
    )


@pytest.mark.parametrize("escape", [r"\u0000", r"\ud800"])
def test_parameters_that_no_database_takes_are_refused_and_shown_as_typed(track1, administrator, client_of, escape):
    typed = {**FORM, "parameters": f'{{"stop": "{escape}"}}'}
    page = client_of(administrator).post(reverse("judge-add", args=[track1.slug]), typed)
    assert (list(page.context["form"].errors), escape in page.text) == (["parameters"], True)


def test_a_key_is_stored_encrypted_and_one_that_cannot_be_read_stops_the_run(
    track1, one_reply, judge, stand_in, run_judge, administrator, client_of, monkeypatch
):
    with connection.cursor() as cursor:
        cursor.execute("SELECT * FROM judging_judge")
        assert stand_in.key not in str(cursor.fetchall())
    make_official(track1, judge)
    start_trial(judge).job.delete()
    with monkeypatch.context() as elsewhere:
        elsewhere.setattr("challenge.storage.encryption.KEY_FILE", f"{KEY_FILE}-that-is-not-there")
        assert "Enter it again" in str(Message.from_json(run_judge(track1).error))
        for name in ("judge-detail", "judge-settings"):
            assert client_of(administrator).get(reverse(name, args=[track1.slug, judge.pk])).status_code == 200
    run_judge(track1)
    assert counting_verdicts(track1)[one_reply.pk].judge == "Mine"


def test_a_reply_whose_audio_is_lost_is_unscored_until_it_is_back(
    track1, one_reply, stand_in, run_judge, settings, monkeypatch
):
    def lost(sha256):
        raise DamagedFile("The file is lost.")

    settings.HUMDIAL_JUDGE_AUDIO = True
    with monkeypatch.context() as damage:
        damage.setattr("judging.domain.verdict_jobs.open_audio", lost)
        run_judge(track1)
    assert (Verdict.objects.get().status, stand_in.requests) == (Verdict.Status.UNSCORED, [])
    run_judge(track1)
    assert set(counting_verdicts(track1)) == {one_reply.pk}
