"""Handing jobs to workers. A worker holds a job only as long as it keeps renewing the lease."""

import logging
import secrets
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from typing import Any

from django.conf import settings
from django.db import Error, connection
from django.db.models import Count, Max, QuerySet
from django.utils import timezone

from challenge.jobs.queue import release_connection
from challenge.models import Job

logger = logging.getLogger(__name__)
_CLAIM_LOCK = 0x48554D44


def lease_end() -> datetime:
    return timezone.now() + timedelta(seconds=settings.HUMDIAL_LEASE_SECONDS)


def _pools() -> QuerySet[Any, Any]:
    running = Job.objects.filter(state=Job.State.RUNNING).exclude(pool="").order_by()
    return running.values("pool").annotate(room=Max("pool_limit") - Count("id"))


def _due(queue: str, but_for: Iterable[Any]) -> QuerySet[Job]:
    # SQLite cannot look `held=False` up in the index, and would sort every waiting job.
    due = Job.objects.filter(state=Job.State.PENDING, queue=queue, held__in=[False], due_at__lte=timezone.now())
    return due.exclude(pool__in=but_for).order_by("due_at", "id")


def count_claimable(queue: str, at_most: int) -> int:
    room, count = dict(_pools().values_list("pool", "room")), 0
    full = [pool for pool, places in room.items() if places <= 0]
    for pool, limit in _due(queue, but_for=full).values_list("pool", "pool_limit")[:at_most]:
        room[pool] = room.get(pool, limit) - 1
        count += not pool or room[pool] >= 0
    return count


def claim_next(queue: str) -> Job | None:
    first = _due(queue, but_for=_pools().filter(room__lte=0).values("pool")).values("pk")[:1]
    running = _running()
    with connection.execute_wrapper(_one_at_a_time):
        Job.objects.filter(pk__in=first, state=Job.State.PENDING).update(**running)
    return Job.objects.filter(state=Job.State.RUNNING, lease=running["lease"]).first()


def claim(job: Job) -> bool:
    """Takes this one job, whatever else waits in its queue and however full its pool is."""
    claimed = Job.objects.filter(pk=job.pk, state=Job.State.PENDING).update(**(running := _running()))
    if claimed:
        job.state, job.lease, job.due_at = running["state"], running["lease"], running["due_at"]
    return bool(claimed)


def _running() -> dict[str, Any]:
    return {"state": Job.State.RUNNING, "lease": secrets.token_hex(16), "due_at": lease_end()}


def _one_at_a_time(execute: Callable[..., Any], sql: str, *arguments: Any) -> Any:
    """Counting a pool and taking from it must be one step, as any statement is on SQLite.

    PostgreSQL needs a lock. It is sent with the statement, so that it is never held while Python is busy.
    """
    lock = f"SELECT pg_advisory_xact_lock({_CLAIM_LOCK}); " if connection.vendor == "postgresql" else ""
    return execute(lock + sql, *arguments)


def leased(job: Job) -> QuerySet[Job]:
    """The job's row, unless another worker has taken it over."""
    return Job.objects.filter(pk=job.pk, state=Job.State.RUNNING, lease=job.lease)


class LeaseKeeper:
    """One thread renews the leases of all jobs that this process is running."""

    def __init__(self) -> None:
        self._leases: set[str] = set()
        self._lock = threading.Lock()
        self._thread: threading.Thread | None = None

    @contextmanager
    def keep(self, job: Job) -> Iterator[None]:
        if connection.in_atomic_block:  # nobody else sees the row, or could write to it
            yield
            return
        with self._lock:
            self._leases.add(job.lease)
            if self._thread is None:
                self._thread = threading.Thread(target=self._renew_forever, name="lease-keeper", daemon=True)
                self._thread.start()
        try:
            yield
        finally:
            with self._lock:
                self._leases.discard(job.lease)

    def _renew_forever(self) -> None:
        while True:
            time.sleep(settings.HUMDIAL_LEASE_SECONDS / 5)
            with self._lock:
                leases = list(self._leases)
            if not leases:
                continue
            try:
                Job.objects.filter(state=Job.State.RUNNING, lease__in=leases).update(due_at=lease_end())
            except Error as error:
                logger.warning("Could not renew leases: %s", error)
            finally:
                release_connection()


lease_keeper = LeaseKeeper()
