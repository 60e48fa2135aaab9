"""What an import takes from the datasheet of an assembled test set."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any

from pydantic import BaseModel, ValidationError

from challenge.common.packages import Package
from challenge.common.problems import InputError, Message
from challenge.common.text import parse_json

FILE_NAME = "datasheet.json"
FORMAT = "humdial-datasheet-1"
VOICE_TAG, SYNTHETIC = "voice", "synthetic"  # the tag of the items of a set that a speech model voiced
PILOT_TAG = "pilot"  # of the items of a full-duplex set that is meant to lack some scenarios
SYNTHETIC_CAVEAT = Message("Synthetic voices: these scores do not show how a system does with people's speech.")


class Datasheet(BaseModel):
    synthetic: bool
    counts: dict[str, dict[str, int]]  # of items, by language and task


def has_synthetic_tag(tags: Iterable[Mapping[str, Any]]) -> bool:
    """Takes the tags of a test set's items."""
    return any(each.get(VOICE_TAG) == SYNTHETIC for each in tags)


def is_synthetic(package: Package) -> bool:
    return any(sheet.synthetic for sheet in _read_datasheets(package))


def intended_gaps(package: Package) -> set[tuple[str, str]]:
    """The languages and tasks that a pilot is meant to lack. Any other gap is probably a lost file."""
    counts = [
        ((language, task), count)
        for sheet in _read_datasheets(package)
        for language, tasks in sheet.counts.items()
        for task, count in tasks.items()
    ]
    return {place for place, count in counts if not count} - {place for place, count in counts if count}


def _read_datasheets(package: Package) -> Iterator[Datasheet]:
    """A package may join several assembled sets. Other people's files of the same name are passed over."""
    for member in package.members:
        text = ""
        if member.path.name == FILE_NAME:
            with suppress(InputError):
                text = package.read_text(member)
        if f'"{FORMAT}"' in text:  # Even one that is cut short, or a synthetic set would lose its label unseen.
            try:
                yield Datasheet.model_validate(parse_json(text, str(member)))
            except ValidationError:
                raise InputError("This datasheet is damaged. Assemble the set again.", file=str(member)) from None
