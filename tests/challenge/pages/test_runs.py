import pytest
from django.urls import reverse

from challenge.jobs.execution import run_due_jobs
from challenge.jobs.runs import stop_run
from challenge.models import Job
from challenge.problems import InputError, Message, Report


@pytest.fixture
def run(challenge, organizing):
    organizing.post(reverse("runs", args=[challenge.slug]))
    return challenge.runs.get()


def show(client, run, action=None):
    address = [run.challenge.slug, run.pk]
    if action:
        return client.post(reverse(f"run-{action}", args=address), follow=True)
    return client.get(reverse("run", args=address))


def test_a_run_is_paused_resumed_and_cancelled_and_only_a_running_one_refreshes(organizing, run):
    pages = [show(organizing, run, action) for action in ("pause", "resume", "cancel")]
    assert [page.context["run"].state for page in pages] == ["paused", "running", "cancelled"]
    assert ["hx-trigger" in page.text for page in pages] == [False, True, False]


def test_a_stopped_run_says_why_and_goes_on_when_asked(organizing, run):
    stop_run(run, Message("The key is wrong."))
    assert "The key is wrong." in show(organizing, run).text
    show(organizing, run, "again")
    run_due_jobs()
    assert show(organizing, run).context["run"].state == "done"


def test_failures_are_listed_except_to_an_organizer_who_stays_blind(challenge, organizing, run, member, client_of):
    problems = Report(InputError("The judge said: I am Aurora.").problems).to_json()
    Job.objects.create(run=run, stage=run.stages[0], kind="any", key="1", state="failed", problems=problems)
    assert "I am Aurora" in show(organizing, run).text
    blind = show(client_of(member(challenge, hides_teams=True)), run).text
    assert "1 failed" in blind
    assert "Aurora" not in blind
