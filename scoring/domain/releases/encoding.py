"""Evidence and results as the bytes of an archive's files, and back. The same content always gives the same bytes."""

import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import fields, is_dataclass
from decimal import Decimal
from typing import Any

from pydantic import BaseModel, ConfigDict

from challenge.common.problems import Message, Problem
from challenge.protocol import Text
from scoring.aggregators.results import Results
from scoring.aggregators.snapshot import Snapshot

Files = dict[str, bytes]

EVIDENCE_LISTS = ("teams", "items", "responses", "ratings", "verdicts", "measurements")
EVIDENCE_REST = "evidence/challenge.json"


class _StoredResults(BaseModel):
    model_config = ConfigDict(arbitrary_types_allowed=True)

    results: Results


def encode(value: Any, indent: int | None = 1) -> bytes:
    """Keys are sorted, since PostgreSQL and SQLite return them in different orders."""
    return json.dumps(value, default=_plain, ensure_ascii=False, sort_keys=True, indent=indent).encode() + b"\n"


def encode_evidence(snapshot: Snapshot) -> Files:
    whole = json.loads(snapshot.to_json())
    files = {
        f"evidence/{name}.jsonl": b"".join(encode(row, None) for row in whole.pop(name)) for name in EVIDENCE_LISTS
    }
    return {**files, EVIDENCE_REST: encode(whole)}


def decode_evidence(files: Files) -> Snapshot:
    whole = json.loads(files[EVIDENCE_REST])
    for name in EVIDENCE_LISTS:
        whole[name] = [json.loads(line) for line in files[f"evidence/{name}.jsonl"].splitlines() if line.strip()]
    return Snapshot.from_json(json.dumps(whole))


def decode_results(data: bytes | str) -> Results:
    return _StoredResults(results=json.loads(data, object_hook=_revive)).results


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


def _revive(value: dict[str, Any]) -> Any:
    return Message(value["template"], **value["params"]) if is_message(value) else value


def _plain(value: Any) -> Any:
    """A message keeps its template, so that a release reads in either language."""
    if isinstance(value, Message):
        return value.to_json()
    if isinstance(value, Text):
        return value.root
    if isinstance(value, Decimal):
        return float(value)
    if is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in fields(value)}
    raise TypeError(f"A release cannot hold a {type(value).__name__}.")
