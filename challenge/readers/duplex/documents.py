"""The JSON files beside a recording. Layouts use the same names differently, so a file's keys decide what it is."""

import sys
from dataclasses import dataclass
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, Field, ValidationError

from challenge.common import limits
from challenge.common.packages import Member, Package
from challenge.common.problems import InputError, Report
from challenge.protocol.validation_messages import describe_validation
from challenge.readers.shapes import AnyCase

Word = tuple[str, float, float]
Seconds = Annotated[float, Field(ge=0, allow_inf_nan=False)]
Model = TypeVar("Model", bound=BaseModel)

# Word times may run a little past the audio. More than this means milliseconds, or another file's transcript.
OVERRUN_SECONDS = 2.0


class Segment(AnyCase, coerce_numbers_to_str=True):
    xmin: Seconds
    xmax: Seconds
    text: str | None = Field(None, max_length=limits.REPLY_CHARACTERS)


class Annotation(AnyCase):
    final_duration: Seconds | None = None
    speech_segments: list[Segment] = Field(min_length=1, max_length=100)


class Chunk(BaseModel, coerce_numbers_to_str=True):
    text: str = Field(max_length=1000)
    timestamp: tuple[Seconds | None, Seconds | None]


class Transcript(BaseModel):
    chunks: list[Chunk] = Field(max_length=10_000)

    def words(self, file: str, report: Report) -> list[Word]:
        """A word without a start cannot be placed and is dropped; one without an end has no length."""
        if any(chunk.timestamp[0] is None for chunk in self.chunks):
            report.warning("Words without a start time are left out.", file=file)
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
    found, errors_before = Documents(), len(report.errors)
    for member in sorted(members, key=lambda member: len(member.path.stem)):
        with report.catching():
            _read_document(found, package.read_json(member), str(member), report)
    found.broken = len(report.errors) > errors_before
    return found


def _read_document(found: Documents, value: Any, file: str, report: Report) -> None:
    keys = value if isinstance(value, dict) else {}
    if "speech_segments" not in keys and "chunks" not in keys:
        report.error("This is neither an annotation (“speech_segments”) nor a transcript (“chunks”).", file=file)
    if "speech_segments" in keys:
        found.annotation, found.annotation_file = _parse(Annotation, value, file), file
    if "chunks" in keys:
        found.words, found.words_file = _parse(Transcript, value, file).words(file, report), file


def checked_words(documents: Documents, seconds: float, report: Report) -> list[Word] | None:
    if documents.words and documents.words[-1][1] > seconds + OVERRUN_SECONDS:
        report.error(
            "A word starts at %(start)s, but the audio lasts %(seconds)s s. Give times in seconds.",
            file=documents.words_file,
            start=documents.words[-1][1],
            seconds=round(seconds, 2),
        )
    return documents.words


def _parse(model: type[Model], value: Any, file: str) -> Model:
    """Only the first mistake is named, as one that a script made is in every word of every file."""
    try:
        return model.model_validate(value)
    except ValidationError as error:
        key, cause = next(describe_validation(error))
        raise InputError("%(key)s: %(cause)s.", file=file, key=key, cause=cause) from None
