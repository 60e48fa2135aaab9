"""Which queues of jobs this site needs workers for."""

from django.conf import settings

from challenge.jobs.queue import DRIVE_QUEUE
from driving.models import LiveSystem


def needed_queues() -> list[str]:
    """A site with no live system needs no worker for drives."""
    return [queue for queue in settings.HUMDIAL_QUEUES if queue != DRIVE_QUEUE or LiveSystem.objects.exists()]
