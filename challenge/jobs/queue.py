"""Adding jobs, and what a handler can say about its own."""

from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass, field
from time import monotonic
from typing import Any

from django.db import connection

from challenge.common.problems import Message
from challenge.models import Challenge, Job, Run
from challenge.storage.prepared import PreparedInsert

_PROGRESS_SECONDS = 0.5
_insert_jobs = PreparedInsert(Job, ignore_conflicts=True)


@dataclass(frozen=True)
class JobSpec:
    kind: str
    key: str
    payload: dict[str, Any] = field(default_factory=dict)
    queue: str = "default"  # or "speech" or "judge"
    pool: str = ""
    pool_limit: int = 0
    max_attempts: int = 5


class Retry(Exception):
    """Try again later, with exponential back-off unless `after` gives seconds. `whole_pool` holds its fellows too.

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
    _insert_jobs(Job(**owners, stage=stage, **vars(spec)) for spec in specs)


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
