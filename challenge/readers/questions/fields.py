"""Renaming a file's own fields to ours, as the importer's mapping says."""

import re
from collections.abc import Iterator
from typing import Any

from challenge.common.packages import Member
from challenge.common.problems import InputError
from challenge.readers.intake import Intake
from challenge.readers.shapes import read_shaped

MAPPING_FILE = "fields.json"
RECORD_FIELDS = {
    "id": ["dialogue_id"],
    "language": ["lang"],
    "task": [],
    "subset": [],
    "turns": [],
    "question": [],
    "options": ["choices"],
    "answer": [],
    "condition": [],
    "words_answer": [],
    "profile": [],
}
TURN_FIELDS = {
    "text": ["input_text"],
    "emotion": ["input_emotion"],
    "audio": ["input_audio", "split_audio_file"],
    "response_text": ["response", "reply"],
    "response_audio": [],
}


def mapped_records(intake: Intake) -> Iterator[tuple[Member, int, dict[str, Any]]]:
    """Every record in the package's JSON and JSON Lines files. One with no `turns` is its own only turn."""
    mapping = _read_mapping(intake)
    for member in intake.package.members:
        if member.path.suffix.lower() not in (".json", ".jsonl") or member.path.name == MAPPING_FILE:
            continue
        for line, record in intake.records(member):
            renamed = _rename(record, RECORD_FIELDS, mapping)
            turns = renamed.get("turns", [record])
            if isinstance(turns, list):
                renamed["turns"] = [
                    _rename(turn, TURN_FIELDS, mapping) if isinstance(turn, dict) else turn for turn in turns
                ]
            yield member, line, renamed


def _read_mapping(intake: Intake) -> dict[str, str]:
    mapping: dict[str, str] = {}
    for member in intake.package.members:
        if member.path.name == MAPPING_FILE:
            mapping |= read_shaped(intake, member, dict[str, str]) or {}
    mapping |= {name: source for name, source in intake.options.items() if isinstance(source, str)}
    mapping.pop("channel", None)  # the one option that every reader takes
    known = [*RECORD_FIELDS, *TURN_FIELDS]
    for name in mapping.keys() - known:
        raise InputError("“%(name)s” is not a field that can be mapped: %(known)s.", name=name, known=", ".join(known))
    return mapping


def _rename(record: dict[str, Any], fields: dict[str, list[str]], mapping: dict[str, str]) -> dict[str, Any]:
    renamed = {}
    for name, aliases in fields.items():
        sources = [mapping[name]] if name in mapping else [name, *aliases]
        values = (_look_up(record, source) for source in sources)
        if (value := next((value for value in values if value is not None), None)) is not None:
            renamed[name] = value
    return renamed


def _look_up(record: dict[str, Any], source: str) -> Any:
    """`a.b` is a nested field, `a,b,c` a list of fields, and `"a"` in quotation marks that very text."""
    if constant := re.fullmatch(r'"(.*)"', source):
        return constant[1]
    for name in record:
        if name.strip().casefold() == source.casefold():
            return record.get(source, record[name])
    if "," in source:
        values = [_look_up(record, part.strip()) for part in source.split(",")]
        return [value for value in values if value is not None] or None
    outer, _, inner = source.partition(".")
    nested = _look_up(record, outer) if inner else None
    return _look_up(nested, inner) if isinstance(nested, dict) else None
