"""The Celery app and its one task. A message carries no work, so losing one loses nothing."""

import logging
import threading
from collections import Counter

from celery import Celery
from django.conf import settings
from django.db import Error, connection

from challenge.jobs.execution import execute
from challenge.jobs.leases import claim_next
from challenge.jobs.queue import release_connection
from challenge.jobs.workers import stopping

logger = logging.getLogger(__name__)

app = Celery("humdial", broker=settings.CELERY_BROKER_URL, fixups=[])
app.conf.update(
    task_ignore_result=True,
    task_publish_retry=False,
    worker_prefetch_multiplier=0,
    worker_hijack_root_logger=False,
    worker_redirect_stdouts=False,
    worker_enable_remote_control=False,
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
    broker_transport_options={"polling_interval": 0.05} if settings.CELERY_BROKER_URL.startswith("memory:") else {},
)

_busy: Counter[str] = Counter()
_busy_lock = threading.Lock()


def idle_threads(queue: str) -> int:
    return int(settings.HUMDIAL_QUEUES[queue]) - _busy[queue]


@app.task(name="humdial.drain")
def drain(queue: str) -> None:
    """Runs the queue's jobs, one after another, until none can be claimed."""
    with _busy_lock:
        if idle_threads(queue) <= 0:
            return
        _busy[queue] += 1
    try:
        while not stopping.is_set() and (job := claim_next(queue)):
            execute(job)
            release_connection()
    except Error as error:
        logger.warning("The database failed a job of queue %s, which will be run again: %s", queue, error)
    finally:
        connection.close()
        with _busy_lock:
            _busy[queue] -= 1
