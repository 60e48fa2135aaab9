"""Deleting stored files that nothing refers to: the audio of rejected packages and replaced test sets, and old kits."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import PurePosixPath

from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import Max
from django.utils import timezone

from challenge.common.problems import InputError
from challenge.jobs.execution import execute
from challenge.jobs.leases import claim
from challenge.jobs.queue import JobSpec, Retry, enqueue
from challenge.models import Challenge, Item, Job, Response
from challenge.storage.audio import AUDIO_FOLDER, audio_name
from challenge.storage.files import stored_files
from challenge.storage.renditions import Rendition, delete_rendition

KIND = "store.prune"
KITS_FOLDER = "cache/kits/"
KIT_LIFE = timedelta(days=14)
_IMPORTS = ("import.testset", "import.submission")
_CLOCK_SLACK = timedelta(minutes=1)  # a shared disk or S3 dates files by its own clock
_WAIT_SECONDS = 60
_BATCH = 100  # short transactions, so that raters on SQLite hardly wait


class ImportUnderWay(InputError):
    """An import stores its audio before the rows that refer to it, so nothing can be called unused meanwhile."""


def unused_audio() -> list[str]:
    stored = set(stored_files(AUDIO_FOLDER))
    for model in (Item, Response):
        for audio in model.objects.values_list("audio", flat=True).iterator():
            stored.difference_update(audio_name(file["sha256"]) for file in audio.values())
    return sorted(stored)


def prune_audio(since: datetime | None = None) -> int:
    """Deletes the unused audio, or only what was stored since a given time. Returns the number of files."""
    last_import = _last_finished_import()
    names = [name for name in unused_audio() if since is None or default_storage.get_modified_time(name) >= since]
    for start in range(0, len(names), _BATCH):
        with transaction.atomic():
            list(Challenge.objects.select_for_update().values_list("pk"))  # no import can be queued meanwhile
            _last_finished_import(expected=last_import)
            for name in names[start : start + _BATCH]:
                _delete_with_renditions(name)
    return len(names)


def _delete_with_renditions(name: str) -> None:
    """Whoever listened to it left a copy in the cache, which must not keep the voice of an actor who withdrew."""
    delete_rendition(Rendition((PurePosixPath(name).stem,)))
    default_storage.delete(name)


def _last_finished_import(expected: int | None = None) -> int:
    imports = Job.objects.filter(kind__in=_IMPORTS)
    last: int = imports.aggregate(last=Max("pk"))["last"] or 0
    if expected not in (None, last) or imports.filter(state__in=Job.UNFINISHED).exists():
        raise ImportUnderWay("An import is under way. Try again when it has ended.")
    return last


def old_kits() -> Iterator[str]:
    oldest = timezone.now() - KIT_LIFE
    return (name for name in stored_files(KITS_FOLDER) if default_storage.get_modified_time(name) < oldest)


def prune_kits() -> int:
    names = list(old_kits())
    for name in names:
        default_storage.delete(name)
    return len(names)


def prune_after(job: Job) -> None:
    """Prunes what a rejected import stored: at once if no other import is under way, and otherwise later.

    Older files are left to `humdial prune`, so that a store which is opened with the wrong database loses nothing.
    """
    since = job.created_at - _CLOCK_SLACK
    pruning = enqueue(JobSpec(KIND, str(job.pk), {"since": since.isoformat()}, max_attempts=10_000))
    transaction.on_commit(lambda: execute(pruning) if claim(pruning) else None)


def run_pruning(job: Job) -> dict[str, int]:
    try:
        return {"files": prune_audio(datetime.fromisoformat(job.payload["since"]))}
    except ImportUnderWay as error:
        raise Retry(error.message, _WAIT_SECONDS) from error
