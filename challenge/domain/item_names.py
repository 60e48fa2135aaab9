"""Finding items by the names that people know them by, and naming them to teams."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import PurePosixPath

from challenge.audio.names import AUDIO_SUFFIXES
from challenge.common.names import fold
from challenge.common.problems import InputError, Report
from challenge.models import Challenge, Item
from challenge.models.log import name_item
from challenge.readers.intake import reader_for

ENDINGS = (*AUDIO_SUFFIXES, ".json")
MOST_CANDIDATES = 20


def name_for_teams(item: Item) -> str:
    """A blind name where there is one, since the real one tells the scenario. Its clean twin stays a secret."""
    blind = item.secrets.get("blind", {}).get("input")
    return PurePosixPath(blind).stem if blind else name_item(item)


def find_items(challenge: Challenge, names: Iterable[str]) -> list[Item]:
    """Every name must mean one item, or one dialogue with all its rounds. Otherwise the error lists those that fail."""
    items = list(challenge.items.all())
    # By name, then by the full name of what it means. A name as it stands goes before one that is read as a file's.
    exact: dict[str, dict[str, list[Item]]] = defaultdict(lambda: defaultdict(list))
    files: dict[str, dict[str, list[Item]]] = defaultdict(lambda: defaultdict(list))
    for item in items:
        for key in dict.fromkeys([item.key, str(item.tags.get("dialogue", item.key))]):
            full = f"{item.language}/{item.task}/{key}"
            for name in (key, f"{item.language}/{key}", f"{item.task}/{key}", full):
                exact[fold(name)][full].append(item)
        for stem in dict.fromkeys(_file_stems(item)):
            files[fold(stem)][name_item(item)].append(item)
    places = {place: {fold(getattr(item, place)) for item in items} for place in ("language", "task")}
    report = Report()
    found: dict[int, Item] = {}
    for name in filter(None, map(str.strip, names)):
        meant = exact.get(fold(name)) or _by_file(name, files, places)
        meant = {name: meant[name]} if name in meant else _without_parts(challenge, meant)
        if len(meant) == 1:
            found |= {item.pk: item for item in next(iter(meant.values()))}
        elif meant:
            report.error(
                "“%(name)s” could mean any of: %(names)s. Spell it exactly as one of them.",
                name=name[:200],
                names=", ".join(sorted(meant)[:MOST_CANDIDATES]),
            )
        else:
            report.error("The test set has no item “%(name)s”.", name=name[:200])
    report.raise_errors()
    if not found:
        raise InputError("Name at least one item.")
    return list(found.values())


def _file_stems(item: Item) -> Iterator[str]:
    yield from (item.key, f"clean_{item.key}")
    yield from (PurePosixPath(name).stem for name in item.secrets.get("blind", {}).values())
    yield from (f"{item.key}_{turn['id']}" for turn in item.content.get("turns", []))
    yield from (audio["sha256"][:16] for audio in item.audio.values())


def _by_file(name: str, files: dict[str, dict[str, list[Item]]], places: dict[str, set[str]]) -> dict[str, list[Item]]:
    """Folders decide between namesakes, and a folder may bear the item's name."""
    *folders, stem = fold(name).replace("\\", "/").rstrip("/").split("/")
    stem = stem.rpartition(".")[0] if stem.endswith(ENDINGS) else stem
    meant = files.get(stem) or files.get(stem.removesuffix("_output").removesuffix("_response"))
    meant = meant or (files.get(folders[-1]) if folders and stem in ("input", "output") else None) or {}
    parts = {*folders, *(part for folder in folders for part in folder.split("_"))}
    for place, named in places.items():
        fitting = {full: each for full, each in meant.items() if fold(getattr(each[0], place)) in parts}
        meant = fitting if named & parts else meant
    return meant


def _without_parts(challenge: Challenge, meant: dict[str, list[Item]]) -> dict[str, list[Item]]:
    """A dialogue's id does not also mean its single replies, which follow it anyway."""
    wholes = {_whole_of(challenge, each[0]) for each in meant.values()}
    if len(meant) < 2 or wholes == {None}:
        return meant
    return {full: each for full, each in meant.items() if _whole_of(challenge, each[0]) not in meant}


def _whole_of(challenge: Challenge, item: Item) -> str | None:
    if "dialogue" not in item.tags:
        return None
    task = reader_for(challenge.protocol).parent_task(item.task)
    return f"{item.language}/{task}/{item.tags['dialogue']}" if task else None


def with_parts(challenge: Challenge, items: Sequence[Item]) -> list[Item]:
    """With the single replies of each dialogue that the system holds, which cannot be scored without it."""
    names = set(map(name_item, items))
    parts = [item for item in challenge.items.filter(tags__has_key="dialogue") if _whole_of(challenge, item) in names]
    return list({item.pk: item for item in [*items, *parts]}.values())
