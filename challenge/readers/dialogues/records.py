"""The dialogues in a package's JSON Lines files, checked for form."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

from challenge.common.packages import Member
from challenge.common.problems import InputError, Report
from challenge.common.text import with_plain_keys
from challenge.protocol import Protocol, Settings, Task
from challenge.readers.intake import Intake, ItemId
from challenge.readers.language import language_in


class TaskOptions(Settings):
    file: str = ""  # the name of the task's JSON Lines file, without its ending; by default the task's key
    scored_turn: Literal["last", "second-emotional", "last-emotional"] = "last"


def task_options(task: Task) -> TaskOptions:
    return TaskOptions.of({"file": task.key, **task.options})


@dataclass(frozen=True)
class Record:
    id: ItemId
    turns: dict[str, dict[str, Any]]  # by turn id, in file order
    member: Member
    line: int

    @property
    def place(self) -> dict[str, Any]:
        return {"file": str(self.member), "line": self.line}


def field_of(turn: dict[str, Any], *names: str) -> str:
    """The first of the fields that holds text."""
    values = (turn.get(name) for name in names)
    return next((value.strip() for value in values if isinstance(value, str) and value.strip()), "")


def read_records(protocol: Protocol, intake: Intake) -> dict[ItemId, Record]:
    records: dict[ItemId, Record] = {}
    for member, task in _task_files(protocol, intake):
        for line, value in intake.records(member):
            record = _record(protocol, task, with_plain_keys(value), member, line, intake.report)
            if record and (first := records.setdefault(record.id, record)) is not record:
                intake.report.error(
                    "Dialogue %(id)s appears twice; first at %(first)s.",
                    id=record.id.key,
                    first=f"{first.member}:{first.line}",
                    **record.place,
                )
    return records


def _task_files(protocol: Protocol, intake: Intake) -> Iterator[tuple[Member, Task]]:
    names = {task.key: task_options(task).file for task in protocol.tasks}
    expected, found = ", ".join(f"{name}.jsonl" for name in names.values()), False
    for member in intake.package.members:
        if member.path.suffix.lower() not in (".jsonl", ".json"):
            continue
        stem = _plain(member.path.stem)
        task = next(
            (t for t in protocol.tasks if f"{stem}-".startswith((f"{_plain(names[t.key])}-", f"{_plain(t.key)}-"))),
            None,
        )
        if task:
            found = True
            yield member, task
        elif member.path.suffix.lower() == ".jsonl":
            intake.report.warning(
                "This file was not read: its name is none of %(names)s.", file=str(member), names=expected
            )
    if not found:
        raise InputError("None of the files %(names)s is in this package.", file=intake.package.name, names=expected)


def _plain(name: str) -> str:
    return re.sub(r"[\W_]+", "-", name.casefold())


def _id_text(value: Any) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return str(value).strip() if isinstance(value, str | int) and not isinstance(value, bool) else ""


def _record(
    protocol: Protocol, task: Task, value: dict[str, Any], member: Member, line: int, report: Report
) -> Record | None:
    place: dict[str, Any] = {"file": str(member), "line": line}
    key, turns = _id_text(value.get("dialogue_id")), value.get("turns")
    if not key:
        report.error("This line has no dialogue_id.", **place)
        return None
    if not isinstance(turns, list) or not all(isinstance(turn, dict) for turn in turns):
        report.error("Dialogue %(id)s needs “turns”, a list of objects.", id=key, **place)
        return None
    only_language = protocol.languages[0] if len(protocol.languages) == 1 else None
    language = language_in(str(member), protocol.languages) or language_in(key, protocol.languages) or only_language
    if language is None:
        folders = ", ".join(protocol.languages)
        report.error(
            "The language of %(id)s is unclear. Put the file in a folder named one of: %(folders)s.",
            id=key,
            folders=folders,
            **place,
        )
        return None
    by_id: dict[str, dict[str, Any]] = {}
    for position, turn in enumerate(map(with_plain_keys, turns), 1):
        turn_id = _id_text(turn.get("turn_id", position)) or str(position)
        turn_id = turn_id.lstrip("0") or "0" if turn_id.isdecimal() else turn_id
        if by_id.setdefault(turn_id, turn) is not turn:
            report.error("Dialogue %(id)s has turn %(turn)s twice.", id=key, turn=turn_id, **place)
    return Record(ItemId(language, task.key, key), by_id, member, line)
