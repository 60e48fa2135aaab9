"""Which workers are alive."""

import threading
from collections.abc import Sequence
from datetime import timedelta

from django.db.models import QuerySet
from django.utils import timezone

from challenge.models import Worker

SIGN_OF_LIFE_SECONDS = 10
stopping = threading.Event()  # set once this process's worker is shutting down


def note_worker(name: str, queues: Sequence[str]) -> None:
    Worker.objects.update_or_create(name=name, defaults={"queues": list(queues), "seen_at": timezone.now()})
    Worker.objects.filter(seen_at__lt=timezone.now() - timedelta(days=1)).delete()


def live_workers() -> QuerySet[Worker]:
    return Worker.objects.filter(seen_at__gte=timezone.now() - timedelta(seconds=3 * SIGN_OF_LIFE_SECONDS))


def served_queues() -> set[str]:
    return {queue for worker in live_workers() for queue in worker.queues}
