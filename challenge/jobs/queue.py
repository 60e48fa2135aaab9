"""Adding jobs, and how a running job reports its progress or asks for another try."""

from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass, field
from datetime import timedelta
from time import monotonic
from typing import Any

from django.db import connection
from django.utils import timezone

from challenge.common.problems import Message
from challenge.models import Challenge, Job, Run

DRIVE_QUEUE = "drive"  # Its jobs keep time, so it gets a process of its own.
_PROGRESS_SECONDS = 0.5


@dataclass(frozen=True)
class JobSpec:
    kind: str
    key: str
    payload: dict[str, Any] = field(default_factory=dict)
    queue: str = "default"  # or "speech", "judge" or "drive"
    pool: str = ""
    pool_limit: int = 0
    max_attempts: int = 5


class Retry(Exception):
    """Try again later, with exponential back-off unless `after` gives seconds. `whole_pool` holds its pool too.

    The message is shown as the reason for the wait. With `counts=False`, the wait uses up none of the job's attempts.
    """

    def __init__(
        self, message: Message, after: float | None = None, *, whole_pool: bool = False, counts: bool = True
    ) -> None:
        super().__init__(str(message))
        self.message, self.after, self.whole_pool, self.counts = message, after, whole_pool, counts


class StopRun(Exception):
    """No job of this run can succeed until someone acts. The job is kept for when the run is resumed."""

    def __init__(self, message: Message) -> None:
        super().__init__(str(message))
        self.message = message


def enqueue(spec: JobSpec, challenge: Challenge | None = None) -> Job:
    """Returns the unfinished job of that kind and key, if there is one already."""
    fields = asdict(spec)
    job, _ = Job.objects.get_or_create(
        kind=fields.pop("kind"),
        key=fields.pop("key"),
        state__in=Job.UNFINISHED,
        defaults={**fields, "challenge": challenge},
    )
    return job


def enqueue_many(specs: Iterable[JobSpec], challenge: Challenge, run: Run | None = None, stage: str = "") -> None:
    owners = {"challenge_id": challenge.pk, "run_id": run.pk if run else None}
    jobs = [Job(**owners, stage=stage, **vars(spec)) for spec in specs]
    Job.objects.bulk_create(jobs, batch_size=1000, ignore_conflicts=True)


def hold_pool(job: Job, seconds: float) -> None:
    """Keeps the waiting jobs of this job's pool from starting for that long."""
    if job.pool:
        until = timezone.now() + timedelta(seconds=seconds)
        Job.objects.filter(state=Job.State.PENDING, pool=job.pool, due_at__lt=until).update(due_at=until)


def progress_reporter(job: Job) -> Callable[[int, int], None]:
    """A function of (done, total) that is cheap enough to call at every step."""
    last = 0.0

    def report(done: int, total: int) -> None:
        nonlocal last
        if done == total or monotonic() - last > _PROGRESS_SECONDS:
            last = monotonic()
            Job.objects.filter(pk=job.pk).update(done=done, total=total)

    return report


def release_connection() -> None:
    """Call before a long wait: many threads share a small pool of PostgreSQL connections."""
    if connection.vendor == "postgresql" and not connection.in_atomic_block:
        connection.close()
