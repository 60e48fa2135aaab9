"""Running a claimed job, and recording how it ended."""

import errno
import logging
import random
from collections.abc import Sequence
from datetime import timedelta
from typing import Any

from django.db import InterfaceError, OperationalError, transaction
from django.db.models import F
from django.utils import timezone

from challenge.common import registry
from challenge.common.problems import InputError, Message, Problem
from challenge.jobs.leases import claim_next, lease_keeper, leased
from challenge.jobs.queue import Retry, StopRun, hold_pool, release_connection
from challenge.jobs.runs import queue_idle_runs, stop_run
from challenge.models import Job

logger = logging.getLogger(__name__)
MAX_BACK_OFF_SECONDS = 60
OUTAGE_SECONDS = 5
MAX_LOST_LEASES = 10  # a job that kills its worker must not do so for ever


def execute(job: Job) -> None:
    with lease_keeper.keep(job):
        try:
            result = registry.job_handlers[job.kind](job)
        except InputError as error:
            fail_job(job, error.problems)
        except Retry as retry:
            _retry(job, retry)
        except StopRun as stop:
            _stop(job, stop.message)
        except Exception as error:
            _recover(job, error)
        else:
            leased(job).update(state=Job.State.DONE, result=result, problems=[], finished_at=timezone.now())
            logger.debug("Job %s (%s) is done", job.pk, job.kind)


def reclaim_abandoned() -> None:
    for job in Job.objects.filter(state=Job.State.RUNNING, due_at__lt=timezone.now()):
        logger.warning("Job %s (%s) lost its worker", job.pk, job.kind)
        if job.lost_leases + 1 >= MAX_LOST_LEASES:
            fail_job(job, [Problem("error", Message("The worker died each time that it ran this job."))])
        else:
            expired = leased(job).filter(due_at__lt=timezone.now())
            expired.update(state=Job.State.PENDING, lease="", lost_leases=F("lost_leases") + 1)


def run_due_jobs(queues: Sequence[str] = ("default", "speech", "judge", "drive")) -> None:
    """Works in this thread until nothing is due. For scripts and tests that want no worker."""
    while True:
        queue_idle_runs()
        job = next(filter(None, map(claim_next, queues)), None)
        if job is None:
            return
        execute(job)


def _recover(job: Job, error: Exception) -> None:
    """An outage of the database or the disk is not the job's fault, so it costs no attempt."""
    disk_full = isinstance(error, OSError) and error.errno == errno.ENOSPC
    if disk_full or isinstance(error, OperationalError | InterfaceError):
        logger.warning("Job %s (%s) met an outage: %s", job.pk, job.kind, error)
        release_connection()
        message = Message("The disk is full.") if disk_full else Message("The database is busy or out of reach.")
        _postpone(job, message, OUTAGE_SECONDS)
    else:
        logger.exception("Job %s (%s) raised an error", job.pk, job.kind)
        _retry(
            job,
            Retry(Message("Internal error (%(kind)s). The worker's log has the details.", kind=type(error).__name__)),
        )


def _retry(job: Job, retry: Retry) -> None:
    if retry.counts and job.is_last_attempt:
        fail_job(job, [Problem("error", retry.message)])
        return
    back_off = min(2**job.attempts, MAX_BACK_OFF_SECONDS) * random.uniform(0.5, 1)
    seconds = back_off if retry.after is None else retry.after
    with transaction.atomic():
        if retry.whole_pool:
            hold_pool(job, seconds)
        _postpone(job, retry.message, seconds, attempts=job.attempts + retry.counts)


def _stop(job: Job, message: Message) -> None:
    if job.run is None:
        fail_job(job, [Problem("error", message)])
        return
    with transaction.atomic():
        stop_run(job.run, message)
        _postpone(job, message, 0)


def _postpone(job: Job, message: Message, seconds: float, **fields: Any) -> None:
    due_at = timezone.now() + timedelta(seconds=seconds)
    problems = [Problem("error", message).to_json()]
    leased(job).update(state=Job.State.PENDING, lease="", due_at=due_at, problems=problems, **fields)


def fail_job(job: Job, problems: Sequence[Problem]) -> None:
    logger.info("Job %s (%s) failed: %s", job.pk, job.kind, problems[0])
    job.problems = [problem.to_json() for problem in problems]
    with transaction.atomic():
        ended = {"state": Job.State.FAILED, "attempts": job.attempts + 1, "finished_at": timezone.now()}
        if leased(job).update(problems=job.problems, **ended) and job.kind in registry.job_cleanups:
            registry.job_cleanups[job.kind](job)
