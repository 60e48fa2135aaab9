"""The blind layout: flat, shuffled names that tell a team nothing of an item's scenario or of its clean recording."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import count
from pathlib import PurePosixPath
from random import SystemRandom

from challenge.readers.duplex.layout import Recording
from challenge.readers.intake import InputFile, Intake, ItemData

FOLDERS = {"input": "test", "clean_input": "clean"}
_BLIND_KEY = re.compile(r"(test|clean)-\d+", re.IGNORECASE)


def is_blind(recording: Recording) -> bool:
    return bool(_BLIND_KEY.fullmatch(recording.key))


def draw_blind_names(items: Sequence[ItemData], intake: Intake) -> None:
    """Each role is shuffled by itself, so equal numbers are not pairs. No seed exists that could be guessed."""
    for role in FOLDERS:
        holders = [item for item in items if role in item.audio]
        SystemRandom().shuffle(holders)
        for number, item in enumerate(holders, 1):
            suffix = intake.audio_suffix(item.audio[role]["sha256"])
            item.secrets.setdefault("blind", {})[role] = _blind_name(role, number, suffix)


def keep_blind_names(items: Sequence[ItemData], earlier: Sequence[ItemData]) -> None:
    """A recording keeps its earlier name and a new one gets an unused name, so no output is taken for another's."""
    given: dict[tuple[str, str], list[str]] = defaultdict(list)
    highest = dict.fromkeys(FOLDERS, 0)
    for name, item, role in blind_names(earlier):
        given[role, item.audio[role]["sha256"]].append(name)
        highest[role] = max(highest[role], int(PurePosixPath(name).stem.rpartition("-")[2]))
    unused = {role: count(number + 1) for role, number in highest.items()}
    for drawn, item, role in sorted(blind_names(items), key=lambda entry: entry[0]):
        names = given[role, item.audio[role]["sha256"]]
        name = names.pop() if names else _blind_name(role, next(unused[role]), PurePosixPath(drawn).suffix)
        item.secrets["blind"][role] = name


def _blind_name(role: str, number: int, suffix: str) -> str:
    return f"{FOLDERS[role]}-{number:06d}{suffix}"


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
