"""One line of a test set or of a submission, and the language, task and audio that it refers to."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Literal

from pydantic import Field

from challenge.common.packages import Member
from challenge.common.tables.headers import normalise
from challenge.protocol import Protocol, Settings
from challenge.readers.audio_index import AudioIndex
from challenge.readers.intake import Audio, Intake
from challenge.readers.language import LANGUAGE_NAMES
from challenge.readers.questions.fields import mapped_records
from challenge.readers.shapes import Id, Shape, Speech, check_shape


class QuestionOptions(Settings):
    form: Literal["choice", "reply", "dialogue"] = "choice"
    conditions: bool = False  # each item says whether its voice and its words agree
    most_turns: int = Field(10, ge=1, le=99)  # of a dialogue
    replies_of: str = ""  # this task has no records: its items are the replies in that task's dialogues


def options_of(protocol: Protocol, task: str) -> QuestionOptions:
    return QuestionOptions.of(protocol.task(task).options)


def tasks_with_records(protocol: Protocol) -> list[str]:
    return [task.key for task in protocol.tasks if not QuestionOptions.of(task.options).replies_of]


def reply_tasks(protocol: Protocol, dialogue_task: str) -> list[str]:
    """The tasks whose items are the single replies in this task's dialogues."""
    return [task.key for task in protocol.tasks if QuestionOptions.of(task.options).replies_of == dialogue_task]


class Turn(Shape):
    text: Speech = ""
    emotion: Speech = ""
    audio: str = ""
    response_text: Speech = ""
    response_audio: str = ""


class Record(Shape):
    id: Id
    language: str = ""
    task: str = ""
    subset: Speech = ""
    turns: list[Turn] = Field(max_length=100)
    question: Speech = ""
    options: dict[str, Speech] | list[Speech] = []
    answer: str = ""
    condition: str = ""
    words_answer: str = ""
    profile: dict[str, Speech] | Speech = ""


@dataclass(frozen=True)
class Line:
    """A record, with its language and task as the protocol names them, or None where nothing says which."""

    intake: Intake
    member: Member
    number: int
    record: Record
    language: str | None
    task: str | None

    def error(self, template: str, /, **params: Any) -> None:
        self.intake.report.error(template, file=str(self.member), line=self.number, **params)

    def warning(self, template: str, /, **params: Any) -> None:
        self.intake.report.warning(template, file=str(self.member), line=self.number, **params)


def read_lines(protocol: Protocol, intake: Intake) -> Iterator[Line]:
    languages = {normalise(code): code for code in protocol.languages}
    languages |= {name: code for name, code in LANGUAGE_NAMES.items() if code in protocol.languages}
    tasks = {normalise(key): key for key in tasks_with_records(protocol)}
    tasks |= {name.removeprefix("task"): key for name, key in tasks.items()}
    for member, number, fields in mapped_records(intake):
        if fields.keys() == {"turns"} and not any(fields["turns"] if isinstance(fields["turns"], list) else [1]):
            intake.report.warning(
                "This record has no field that we know, and is ignored.", file=str(member), line=number
            )
        elif record := check_shape(Record, fields, intake.report, str(member), number):
            hints = [*reversed(member.path.with_suffix("").parts), record.id]
            language, task = _name(record.language, hints, languages), _name(record.task, hints, tasks)
            yield Line(intake, member, number, record, language, task)


def _name(stated: str, hints: Sequence[str], known: dict[str, str]) -> str | None:
    """What the record states, or else what its file's path or its id holds, as in `zh/task1_3.jsonl`."""
    if stated:
        return known.get(normalise(stated))
    for hint in hints:
        words = re.split(r"[\W_]+", hint.casefold())
        for word in [*map("".join, pairwise(words)), *words]:
            if word in known and not word.isdigit():
                return known[word]
    return None


def find_audio(index: AudioIndex, line: Line, written: str) -> Member | None:
    member = index.find(written, line.member)
    if member is None:
        line.warning("The audio file %(name)s is not in the package.", name=written)
    return member


def read_audio(index: AudioIndex, line: Line, written: str) -> Audio | None:
    """A user's speech."""
    member = find_audio(index, line, written)
    return line.intake.audio(member, "warning") if member else None
