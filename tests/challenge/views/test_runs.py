import pytest
from django.urls import reverse

from challenge.common import registry
from challenge.common.problems import InputError, Message, Problem, Report
from challenge.jobs.execution import run_due_jobs
from challenge.jobs.queue import JobSpec, Retry, enqueue_many
from challenge.jobs.runs import start_run, stop_run
from challenge.models import Job, Response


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


def fail(run, problems, **payload):
    stage, key = run.stages[0] if payload else "", f"{Job.objects.count()}/157/0"
    stored = [problem.to_json() for problem in problems]
    Job.objects.create(run=run, stage=stage, kind="a.kind", key=key, payload=payload, state="failed", problems=stored)


def test_failures_are_counted_and_named_by_reply_on_both_pages_and_in_the_api(track1, member, client_of):
    run, client, cause = start_run(track1), client_of(member(track1)), Message("Failed")
    response = Response.objects.filter(team__name="Aurora", item__language="en", item__task="task3").first()
    fail(run, [Problem("error", cause)], response=response.pk, repeat=1)
    fail(run, [Problem("error", cause, f"Basalt: {number}") for number in range(5)], items=[response.item_id])
    fail(run, [Problem("error", cause)], items=[response.item_id])  # the replies of all three teams
    fail(run, [Problem("error", cause)])  # planning

    page = show(client, run)
    assert "9 failed" in page.text
    assert f"Aurora: en/task3/{response.item.key} (repeat 2)" in page.text
    assert "Basalt: 4" in page.text
    assert "a.kind" not in page.text
    assert "157/0" not in page.text
    assert client.get(reverse("runs", args=[track1.slug])).context["rows"][0][2] == 9
    assert client.get(reverse("api-runs-failures", args=[track1.slug, run.pk])).json()["count"] == 9


def ask_to_wait(job):
    raise Retry(Message("The server asks for a break."), 600, whole_pool=True, counts=False)


def test_a_wait_says_why_and_until_when_and_need_not_use_up_an_attempt(challenge, organizing, run, monkeypatch):
    monkeypatch.setitem(registry.job_handlers._paths, "test.wait", f"{__name__}.ask_to_wait")
    specs = [JobSpec("test.wait", str(number), pool="server", pool_limit=1, max_attempts=1) for number in range(3)]
    enqueue_many(specs, challenge, run, run.stages[0])
    run_due_jobs()
    assert set(run.jobs.values_list("state", "attempts")) == {("pending", 0)}

    page = show(organizing, run).text
    assert "Jobs that are waiting: 3." in page
    assert "The server asks for a break." in page
    assert f'<time datetime="{run.jobs.earliest("due_at").due_at.isoformat()}">' in page
    (wait,) = organizing.get(reverse("api-runs-detail", args=[challenge.slug, run.pk])).json()["waits"]
    assert (wait["count"], wait["message"]) == (3, "The server asks for a break.")
    assert "waiting" not in show(organizing, run, "pause").text
