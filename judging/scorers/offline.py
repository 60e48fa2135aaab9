"""Measuring one system's outputs with no challenge and no database."""

import hashlib
import io
import json
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from challenge.common import registry
from challenge.common.environment import cache_folder, speech_threads
from challenge.common.files import replacing
from challenge.common.problems import InputError, Problem
from challenge.protocol import Protocol
from challenge.readers.intake import Intake, ItemData, ResponseData
from judging.scorers.base import Case, Values
from judging.scorers.signals import Cache, Signals
from judging.speech.transcribers import Transcriber

SHARES_FOLDER_CACHE = "HUMDIAL_SHARES_FOLDER_CACHE"  # Only an evaluation sets this variable, for its own worker.


class FolderCache:
    """A cache with a file for each entry. What cannot be read or written is worked out again."""

    def __init__(self, folder: Path | None = None) -> None:
        self._folder = folder or cache_folder() / "speech"

    def _path(self, key: str) -> Path:
        name = hashlib.sha256(key.encode()).hexdigest()
        return self._folder / name[:2] / f"{name}.json"

    def get(self, key: str) -> list[Any] | None:
        with suppress(OSError, ValueError):
            return list(json.loads(self._path(key).read_bytes()))
        return None

    def put(self, key: str, rows: list[Any]) -> None:
        with suppress(OSError), replacing(self._path(key), durable=False) as file:
            file.write(json.dumps(rows).encode())


@dataclass(frozen=True)
class Measured:
    case: Case
    values: dict[str, Values]  # by scorer
    transcript_hash: str | None


def measure_responses(
    protocol: Protocol,
    items: Sequence[ItemData],
    responses: Sequence[ResponseData],
    intakes: Sequence[Intake],
    cache: Cache,
) -> Iterator[Measured]:
    """Measures on all cores, and yields in the order of `responses`. The audio comes from the `intakes`."""
    items_by_id = {item.id: item for item in items}
    chosen = Transcriber.from_environment()

    def open_audio(sha256: str) -> IO[bytes]:
        intake = next(intake for intake in intakes if sha256 in intake.sources)
        with intake.open_audio(sha256) as stream:
            return io.BytesIO(stream.read())  # seeking in a ZIP's member would unpack it again

    def measure(response: ResponseData) -> Measured:
        item, task = items_by_id[response.item], protocol.task(response.item.task)
        case = Case(*item.id, item.content, response.content, task.options, response.faults)
        scorers = {name: registry.scorers[name] for name in task.scorers}
        needs_words = any(scorer.words == "required" for scorer in scorers.values())
        transcriber = chosen or (Transcriber() if needs_words else None)
        signals = Signals(case, item.audio | response.audio, open_audio, cache, transcriber)
        try:
            values = {name: scorer.score(case, signals) for name, scorer in scorers.items()}
        except InputError as error:
            raise InputError.of([Problem("error", error.message, "/".join(item.id))]) from error
        return Measured(case, values, signals.transcript_hash)

    with ThreadPoolExecutor(speech_threads()) as pool:
        yield from pool.map(measure, responses)


def tabulate(measured: Sequence[Measured]) -> dict[str, list[Values]]:
    """A row for each item and for each language and task, with the columns of all their scorers."""
    items: list[Values] = [
        {"language": entry.case.language, "scenario": entry.case.task, "id": entry.case.key} for entry in measured
    ]
    scenarios: dict[tuple[str, str], Values] = {}
    for entry, row in zip(measured, items, strict=True):
        language, task = entry.case.language, entry.case.task
        scenarios.setdefault((language, task), {"language": language, "scenario": task, "count": 0})["count"] += 1
        if entry.case.faults:
            row["faults"] = list(entry.case.faults)
    for name in dict.fromkeys(name for entry in measured for name in entry.values):
        places = [place for place, entry in enumerate(measured) if name in entry.values]
        table = registry.scorers[name].tabulate([(measured[at].case, measured[at].values[name]) for at in places])
        for place, row in zip(places, table.items, strict=True):
            items[place] |= row
        for group, row in table.groups.items():
            scenarios[group] |= row
    return {"items": items, "scenarios": list(scenarios.values())}
