"""Deleting the audio of takes: what retakes leave behind, and all of an actor who withdraws."""

from datetime import timedelta

from django.core.files.storage import default_storage
from django.utils import timezone

from authoring.models import Actor, Take
from authoring.models.takes import TAKES_FOLDER
from challenge.storage.files import stored_files

_GRACE = timedelta(hours=1)  # A take's audio is stored just before its row.


def unused_takes() -> list[str]:
    stored = set(stored_files(TAKES_FOLDER))
    stored.difference_update(take.storage_name for take in Take.objects.only("actor", "sha256").order_by())
    oldest = timezone.now() - _GRACE
    return sorted(name for name in stored if default_storage.get_modified_time(name) < oldest)


def prune_takes() -> int:
    return _delete(unused_takes())


def delete_audio_of(actor: Actor) -> int:
    return _delete(list(stored_files(f"{TAKES_FOLDER}{actor.pk}/")))


def _delete(names: list[str]) -> int:
    for name in names:
        default_storage.delete(name)
    return len(names)
