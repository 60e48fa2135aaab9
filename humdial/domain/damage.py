"""Finding the stored files that the database refers to and that are lost or damaged."""

import zipfile
from collections.abc import Iterator
from dataclasses import dataclass

from django.core.files.storage import default_storage

from authoring.models import Take
from challenge.common.packages import DAMAGED_ZIP_ERRORS
from challenge.models import Item, Response, Submission
from challenge.storage.audio import audio_name
from challenge.storage.files import DamagedFile, open_intact
from scoring.models import Release

LISTED_FILES = 20


@dataclass(frozen=True)
class Damage:
    file: str
    lost: bool
    owner: str
    remedy: str

    def __str__(self) -> str:
        return f"{self.file} is {'lost' if self.lost else 'damaged'}. It is {self.owner}. {self.remedy}"


def find_damage() -> list[Damage]:
    """Reads every file that is in use."""
    found, seen = [], set()
    for name, owner, remedy in _files_in_use():
        if name not in seen and not _is_readable(name):
            found.append(Damage(name, not default_storage.exists(name), owner, remedy))
        seen.add(name)
    return found


def describe_damage(found: list[Damage]) -> list[str]:
    lines = [f"Stored files that are lost or damaged: {len(found)}.", *map(str, found[:LISTED_FILES])]
    if remedies := sorted({damage.remedy for damage in found[LISTED_FILES:]}):
        lines.append(f"For the other {len(found) - LISTED_FILES}: {' '.join(remedies)}")
    return lines


def _is_readable(name: str) -> bool:
    try:
        with open_intact(name) as file:
            return not name.endswith(".zip") or zipfile.ZipFile(file).testzip() is None
    except (DamagedFile, *DAMAGED_ZIP_ERRORS):
        return False


def _files_in_use() -> Iterator[tuple[str, str, str]]:
    """Each file's name, what it is, and how to get it back."""
    for challenge, *item, audio in Item.objects.values_list("challenge__slug", "language", "task", "key", "audio"):
        for file in audio.values():
            remedy = f"Import the test set of {challenge} again."
            yield audio_name(file["sha256"]), f"audio of the item {'/'.join(item)}", remedy
    fields = ("team__challenge__slug", "team__name", "current", "item__language", "item__task", "item__key", "audio")
    for challenge, team, current, *item, audio in Response.objects.order_by("-current").values_list(*fields):
        for file in audio.values():
            remedy = f"Import the package of {team} into {challenge} again."
            if not current:
                remedy = f"Copy it from a backup: it belongs to a version of {team} in {challenge} that does not count."
            yield audio_name(file["sha256"]), f"the reply of {team} to {'/'.join(item)}", remedy
    descriptions = Submission.objects.exclude(description="")
    for challenge, team, name in descriptions.values_list("team__challenge__slug", "team__name", "description"):
        yield name, f"the system description of {team}", f"Hand in the PDF of {team} to {challenge} again."
    for challenge, number, name in Release.objects.values_list("challenge__slug", "number", "archive"):
        yield name, f"release {number} of {challenge}", "Copy it from a backup, or from a download of that release."
    for take in Take.objects.select_related("line__script", "actor"):
        owner = f"the take of line {take.line.number} of {take.line.script} by {take.actor}"
        yield take.storage_name, owner, "Copy it from a backup, or ask for another take."
