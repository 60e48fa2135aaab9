"""Evidence and results as the bytes of an archive's files, and back. The same content always gives the same bytes."""

import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from typing import Any

from pydantic import BaseModel, ConfigDict

from challenge.common.message_codes import first_wording
from challenge.common.problems import Message, Problem
from challenge.protocol import Text
from scoring.aggregators.memory import collection_paused
from scoring.aggregators.results import Results
from scoring.aggregators.snapshot import Snapshot
from scoring.domain import archive_schema as schema

Files = dict[str, bytes]


class _Decoded(BaseModel):
    """Checks the types of what was read, and builds the dataclasses."""

    model_config = ConfigDict(arbitrary_types_allowed=True)

    snapshot: Snapshot = Snapshot()
    results: Results = Results([], [], [])


def encode(value: Any, indent: int | None = 1) -> bytes:
    """Keys are sorted, since PostgreSQL and SQLite return them in different orders."""
    return json.dumps(value, default=_plain, ensure_ascii=False, sort_keys=True, indent=indent).encode() + b"\n"


def encode_evidence(snapshot: Snapshot) -> Files:
    whole = schema.SNAPSHOT.write(snapshot)
    rows = {file: whole.pop(key) for key, file in schema.EVIDENCE_ROWS.items() if key in whole}
    files = {file: b"".join(encode(row, None) for row in each) for file, each in rows.items()}
    return {**files, schema.EVIDENCE_REST: encode(whole)}


@collection_paused()
def decode_evidence(files: Files) -> Snapshot:
    whole = json.loads(files[schema.EVIDENCE_REST])
    for key, file in schema.EVIDENCE_ROWS.items():
        if file in files or not schema.SNAPSHOT.keys[key].optional:
            whole[key] = [json.loads(line) for line in files[file].splitlines() if line.strip()]
    return _Decoded.model_validate({"snapshot": schema.SNAPSHOT.read(whole)}).snapshot


def encode_results(results: Results) -> str:
    """This is what a `Release` row keeps for pages, which do not need the items' values."""
    return encode(schema.LEADERBOARD.write(replace(results, items=[])), None).decode()


def decode(data: bytes | str) -> Any:
    """JSON, with its stored messages as `Message`s."""
    return json.loads(data, object_hook=lambda value: Message.from_json(value) if is_message(value) else value)


def decode_results(data: bytes | str) -> Results:
    return _Decoded.model_validate({"results": schema.LEADERBOARD.read(decode(data))}).results


def find_repeated_keys(name: str, data: bytes) -> Iterator[Problem]:
    """Programs disagree on which value of a repeated key counts, so such a file can say two things at once."""
    repeated: list[str] = []

    def note_repeats(pairs: list[tuple[str, Any]]) -> None:
        if len(dict(pairs)) < len(pairs):
            repeated.extend(key for key, uses in Counter(key for key, _ in pairs).items() if uses > 1)

    by_line = name.endswith(".jsonl")
    for line, text in enumerate(data.splitlines() if by_line else [data], 1):
        if text.strip():
            json.loads(text, object_pairs_hook=note_repeats)
        for key in repeated:
            yield Problem(
                "error", Message("The key “%(key)s” is given twice.", key=key[:80]), name, line if by_line else None
            )
        repeated.clear()


def is_message(value: Any) -> bool:
    return isinstance(value, dict) and value.keys() == {"template", "params"}


def _plain(value: Any) -> Any:
    if isinstance(value, Message):  # The first wording is written, so that rewording changes no signature.
        return {"template": first_wording(value.template), "params": value.params}
    if isinstance(value, Text):
        return value.root
    if isinstance(value, Decimal):
        return float(value)
    raise TypeError(f"A release cannot hold a {type(value).__name__}.")
