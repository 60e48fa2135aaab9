"""The JSON files beside a recording. Their names clash between layouts, so their keys say which is which."""

import sys
from dataclasses import dataclass
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, Field, ValidationError

from challenge import limits
from challenge.packages import Member, Package
from challenge.problems import InputError, Problem, Report
from challenge.protocol.checks import describe_validation

Word = tuple[str, float, float]
Seconds = Annotated[float, Field(ge=0, allow_inf_nan=False)]
Model = TypeVar("Model", bound=BaseModel)

# Word times may run a little past the audio. More than this means milliseconds, or another file's transcript.
OVERRUN_SECONDS = 2.0


class Segment(BaseModel, coerce_numbers_to_str=True):
    xmin: Seconds
    xmax: Seconds
    text: str | None = Field(None, max_length=limits.REPLY_CHARACTERS)


class Annotation(BaseModel):
    final_duration: Seconds | None = None
    speech_segments: list[Segment] = Field(min_length=1, max_length=100)


class Chunk(BaseModel, coerce_numbers_to_str=True):
    text: str = Field(max_length=1000)
    timestamp: tuple[Seconds | None, Seconds | None]


class Transcript(BaseModel):
    chunks: list[Chunk] = Field(max_length=10_000)

    def words(self) -> list[Word]:
        """A word without a start cannot be placed and is dropped; one without an end has no length."""
        words = []
        for chunk in self.chunks:
            start, end = chunk.timestamp
            if start is not None and chunk.text.strip():
                # Interned, as a submission holds a million words and few different ones.
                words.append((sys.intern(chunk.text.strip()), start, max(start, end or start)))
        return sorted(words, key=lambda word: word[1])


@dataclass
class Documents:
    annotation: Annotation | None = None
    annotation_file: str = ""
    words: list[Word] | None = None
    words_file: str = ""
    broken: bool = False


def read_documents(package: Package, members: list[Member], report: Report) -> Documents:
    """Where two files are of one kind, the one whose name says so (`_sentence`, `_timestamp`) counts."""
    found = Documents()
    for member in sorted(members, key=lambda member: len(member.path.stem)):
        try:
            value = package.read_json(member)
            keys = value if isinstance(value, dict) else {}
            if "speech_segments" in keys:
                found.annotation, found.annotation_file = _parse(Annotation, value, member), str(member)
            if "chunks" in keys:
                transcript = _parse(Transcript, value, member)
                found.words, found.words_file = transcript.words(), str(member)
                if any(chunk.timestamp[0] is None for chunk in transcript.chunks):
                    report.warning("Words without a start time are left out.", file=str(member))
            if "speech_segments" not in keys and "chunks" not in keys:
                raise InputError(
                    "This is neither an annotation (“speech_segments”) nor a transcript (“chunks”).", file=str(member)
                )
        except InputError as error:
            found.broken = True
            report_errors(report, error.problems)
    return found


def checked_words(documents: Documents, seconds: float, report: Report) -> list[Word] | None:
    if documents.words and documents.words[-1][1] > seconds + OVERRUN_SECONDS:
        report.error(
            "A word starts at %(start)s, but the audio lasts %(seconds)s s. Give times in seconds.",
            file=documents.words_file,
            start=documents.words[-1][1],
            seconds=round(seconds, 2),
        )
    return documents.words


def report_errors(report: Report, problems: list[Problem]) -> None:
    """Unlike `Report.add`, this counts towards the limit on errors."""
    for problem in problems:
        report.error(problem.message.template, file=problem.file, line=problem.line, **problem.message.params)


def _parse(model: type[Model], value: Any, member: Member) -> Model:
    try:
        return model.model_validate(value)
    except ValidationError as error:
        key, cause = next(describe_validation(error))
        raise InputError("%(key)s: %(cause)s.", file=str(member), key=key, cause=cause) from None
