"""Looks at the job rows a few times a second, and sends a message for each one that could start."""

import logging
import os
import socket
from collections.abc import Sequence
from time import monotonic

from django.db import connection

from challenge.jobs.execution import reclaim_abandoned
from challenge.jobs.leases import count_claimable
from challenge.jobs.runs import queue_idle_runs
from challenge.jobs.workers import SIGN_OF_LIFE_SECONDS, note_worker, stopping
from humdial.worker.tasks import drain, idle_threads

logger = logging.getLogger(__name__)
TICK_SECONDS = 0.25
OUTAGE_SECONDS = 2


def worker_name() -> str:
    return f"{os.getpid()}@{socket.gethostname()}"


def dispatch_forever(queues: Sequence[str]) -> None:
    next_sign_of_life = 0.0
    while not stopping.is_set():
        try:
            if monotonic() >= next_sign_of_life:
                note_worker(worker_name(), queues)
                next_sign_of_life = monotonic() + SIGN_OF_LIFE_SECONDS
            dispatch(queues)
        except Exception as error:  # the database or the broker is away; nothing may end this loop
            logger.warning("Cannot dispatch jobs for now: %s", error)
            connection.close()
            stopping.wait(OUTAGE_SECONDS)
        stopping.wait(TICK_SECONDS)


def dispatch(queues: Sequence[str]) -> None:
    reclaim_abandoned()
    queue_idle_runs()
    for queue in queues:
        for _ in range(count_claimable(queue, idle_threads(queue))):
            drain.apply_async([queue], queue=f"humdial.{queue}")
