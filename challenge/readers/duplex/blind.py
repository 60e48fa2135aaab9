"""The blind layout: flat, shuffled names that tell a team nothing of an item's scenario or of its clean twin."""

import re
from collections.abc import Iterator, Sequence
from random import SystemRandom

from challenge.intake import InputFile, Intake, ItemData
from challenge.readers.duplex.layout import Recording

FOLDERS = {"input": "test", "clean_input": "clean"}
_BLIND_KEY = re.compile(r"(test|clean)-\d+", re.IGNORECASE)


def is_blind(recording: Recording) -> bool:
    return bool(_BLIND_KEY.fullmatch(recording.key))


def draw_blind_names(items: Sequence[ItemData], intake: Intake) -> None:
    """Each role is shuffled by itself, so equal numbers are not pairs. No seed exists that could be guessed."""
    for role, folder in FOLDERS.items():
        holders = [item for item in items if role in item.audio]
        SystemRandom().shuffle(holders)
        for number, item in enumerate(holders, 1):
            suffix = intake.sources[item.audio[role]["sha256"]].path.suffix.lower()
            item.secrets.setdefault("blind", {})[role] = f"{folder}-{number:06d}{suffix}"


def blind_names(items: Sequence[ItemData]) -> Iterator[tuple[str, ItemData, str]]:
    """Each blind file's name, with the item and the role that it stands for."""
    for item in items:
        for role, name in item.secrets.get("blind", {}).items():
            yield name, item, role


def blind_inputs(items: Sequence[ItemData]) -> list[InputFile]:
    files = [
        InputFile(f"{FOLDERS[role]}/{name}", sha256=item.audio[role]["sha256"])
        for name, item, role in blind_names(items)
    ]
    # In the order of the items, an archive's listing would give the mapping away.
    return sorted(files, key=lambda file: file.name)
