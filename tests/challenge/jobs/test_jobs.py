import errno
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from challenge.common import registry
from challenge.common.problems import Message
from challenge.jobs.execution import MAX_LOST_LEASES, execute, reclaim_abandoned, run_due_jobs
from challenge.jobs.leases import claim_next, count_claimable
from challenge.jobs.queue import JobSpec, Retry, StopRun, enqueue
from challenge.jobs.runs import SkipStage, Stage, pause_run, run_progress, start_run
from challenge.models import Challenge, Job

pytestmark = pytest.mark.postgresql


class Entries(dict):
    def names(self):
        return sorted(self)


@pytest.fixture
def handlers(db, monkeypatch):
    monkeypatch.setattr(registry, "job_handlers", Entries({"run.advance": registry.job_handlers["run.advance"]}))
    return registry.job_handlers


@pytest.fixture
def stages(monkeypatch):
    monkeypatch.setattr(registry, "stages", Entries())
    return registry.stages


def raising(error):
    def handle(job):
        raise error

    return handle


def let_time_pass():
    Job.objects.update(due_at=timezone.now() - timedelta(seconds=1))


def test_a_pool_s_limit_holds_when_many_claim_at_once(transactional_db):
    for number in range(12):
        enqueue(JobSpec("any", str(number), pool="judge", pool_limit=3))
    assert count_claimable("default", 8) == 3

    def claim_one(_):
        try:
            return claim_next("default")
        finally:
            connection.close()

    with ThreadPoolExecutor(8) as threads:
        claimed = [job.pk for job in threads.map(claim_one, range(16)) if job]
    assert len(claimed) == len(set(claimed)) == 3


def test_the_same_work_is_queued_once(db):
    assert enqueue(JobSpec("any", "1")) == enqueue(JobSpec("any", "1"))


def test_an_abandoned_job_goes_to_another_worker_and_the_first_can_no_longer_end_it(handlers):
    handlers["echo"] = lambda job: job.lease
    enqueue(JobSpec("echo", "1"))
    first = claim_next("default")
    reclaim_abandoned()
    assert claim_next("default") is None
    let_time_pass()
    reclaim_abandoned()
    second = claim_next("default")
    execute(second)
    execute(first)
    assert Job.objects.get().result == second.lease != first.lease


def test_a_job_that_always_kills_its_worker_is_given_up(db):
    enqueue(JobSpec("any", "1"))
    for _ in range(MAX_LOST_LEASES):
        assert claim_next("default")
        let_time_pass()
        reclaim_abandoned()
    assert Job.objects.get().state == "failed"


@pytest.mark.parametrize(
    ("error", "state"),
    [(Retry(Message("Busy")), "failed"), (KeyError(), "failed"), (OSError(errno.ENOSPC, ""), "pending")],
)
def test_tries_are_finite_but_an_outage_costs_none(handlers, error, state):
    handlers["bad"] = raising(error)
    enqueue(JobSpec("bad", "1", max_attempts=2))
    execute(claim_next("default"))
    job = Job.objects.get()
    assert (job.state, job.due_at - job.created_at > timedelta(seconds=0.5)) == ("pending", True)
    let_time_pass()
    execute(claim_next("default"))
    assert Job.objects.get().state == state


def test_a_pool_that_is_told_to_wait_waits_whole(handlers):
    handlers["limited"] = raising(Retry(Message("Slow down"), 100, whole_pool=True))
    for key in "ab":
        enqueue(JobSpec("limited", key, pool="judge", pool_limit=2))
    run_due_jobs()
    later = Job.objects.filter(due_at__gt=timezone.now() + timedelta(seconds=50))
    assert list(later.values_list("attempts", flat=True)) == [1, 0]


def test_a_run_goes_stage_by_stage_and_survives_a_pause_and_a_stop(handlers, stages):
    seen = []
    challenge = Challenge.objects.create(name="A", slug="a")
    stages["second"] = Stage(Message("Second"), 2, lambda run: [JobSpec("note", f"after {len(seen)}")])
    stages["first"] = Stage(Message("First"), 1, lambda run: [JobSpec("note", key) for key in "ab" if key not in seen])
    stages["third"] = Stage(Message("Third"), 3, raising(SkipStage(Message("Add a judge."))))
    run = start_run(challenge)
    pause_run(run)
    run_due_jobs()
    assert not Job.objects.exists()

    handlers["note"] = raising(StopRun(Message("Wrong key.")))
    assert start_run(challenge) == run
    run_due_jobs()
    run.refresh_from_db()
    assert (run.state, run.error["template"]) == ("stopped", "Wrong key.")

    handlers["note"] = lambda job: seen.append(job.key)
    start_run(challenge)
    run_due_jobs()
    run.refresh_from_db()
    assert (run.state, seen, run.notes[0]["template"]) == ("done", ["a", "b", "after 2"], "Add a judge.")
    assert [(stage.done, stage.total) for stage in run_progress(run)] == [(2, 2), (1, 1), (0, 0)]
