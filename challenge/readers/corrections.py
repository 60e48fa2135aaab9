"""Which parts of an item can be corrected, and the item that results."""

import math
from collections.abc import Iterator, Mapping
from copy import deepcopy
from dataclasses import dataclass
from typing import Any, Literal

from challenge.common import limits
from challenge.common.problems import InputError, Message
from challenge.common.text import storable_text
from challenge.readers.intake import ItemData, Reader

Value = str | float


@dataclass(frozen=True)
class Field:
    name: str  # such as "turns.2.text"; positions count from 1
    title: Message
    kind: Literal["text", "label", "time"]
    value: Value
    path: tuple[str | int, ...]  # in the item's content

    @property
    def is_measured(self) -> bool:
        """Whether a scorer may read it. None reads what the user said, or how."""
        return self.kind == "time" or self.path[0] in ("options", "answer", "words_answer")


def fields_of(item: ItemData) -> dict[str, Field]:
    return {field.name: field for field in _fields(item.content)}


def _fields(content: Any) -> Iterator[Field]:
    def field(title: Message, kind: Any, *path: str | int, name: str = "") -> Field:
        name = name or ".".join(str(step + 1 if isinstance(step, int) else step) for step in path)
        return Field(name, title, kind, _holder(content, path)[path[-1]], path)

    for index in range(len(content.get("turns", []))):
        yield field(Message("Turn %(number)s: text", number=index + 1), "text", "turns", index, "text")
        yield field(Message("Turn %(number)s: emotion", number=index + 1), "label", "turns", index, "emotion")
    for index in range(len(content.get("segments", []))):
        yield field(Message("Segment %(number)s: text", number=index + 1), "text", "segments", index, "text")
        yield field(Message("Segment %(number)s: start", number=index + 1), "time", "segments", index, "start")
        yield field(Message("Segment %(number)s: end", number=index + 1), "time", "segments", index, "end")
    if content.get("event"):
        yield field(Message("Start of the event"), "time", "event", 0, name="event.start")
        yield field(Message("End of the event"), "time", "event", 1, name="event.end")
    texts = {
        "script": Message("Words to be spoken"),
        "question": Message("Text of the question"),
        "request": Message("The user's first request"),
        "overlap": Message("What is said over the answer"),
    }
    yield from (field(title, "text", key) for key, title in texts.items() if content.get(key))
    for letter in content.get("options", {}):
        yield field(Message("Option %(letter)s", letter=letter), "text", "options", letter)
    letters = {"answer": Message("The right option"), "words_answer": Message("The option that the words suggest")}
    yield from (field(title, "label", key) for key, title in letters.items() if content.get(key))


def _holder(content: Any, path: tuple[str | int, ...]) -> Any:
    for step in path[:-1]:
        content = content[step]
    return content


def corrected(reader: Reader, item: ItemData, values: Mapping[str, Any]) -> ItemData:
    """A checked copy with these values, by field, and with what the reader derives from them."""
    fields, result = fields_of(item), deepcopy(item)
    for name, given in values.items():
        if name not in fields:
            raise InputError("“%(name)s” is not one of: %(known)s", name=name[:100], known=", ".join(fields) or "–")
        field = fields[name]
        if given != field.value:
            _holder(result.content, field.path)[field.path[-1]] = _checked(field, given)
    _check(result, item)
    reader.follow_correction(result, item)
    return result


def _checked(field: Field, given: Any) -> Value:
    if field.kind == "time":
        if isinstance(given, bool) or not isinstance(given, int | float) or not math.isfinite(given) or given < 0:
            raise InputError("%(field)s: give a time in seconds.", field=field.title)
        return float(given)
    text = storable_text(given).replace("\r\n", "\n").strip() if isinstance(given, str) else ""
    if not 0 < len(text) <= limits.REPLY_CHARACTERS:
        raise InputError(
            "%(field)s: give from 1 to %(limit)s characters.", field=field.title, limit=limits.REPLY_CHARACTERS
        )
    return text


def _spans(item: ItemData) -> list[list[float]]:
    return [[segment["start"], segment["end"]] for segment in item.content.get("segments", [])]


def _check(item: ItemData, before: ItemData) -> None:
    content = item.content
    seconds = item.audio["input"]["seconds"] if "input" in item.audio else math.inf
    spans, earlier = ([*_spans(each), each.content.get("event")] for each in (item, before))
    for span, old in zip(spans, earlier, strict=True):
        if span and old and span != old and not span[0] < span[1] <= max(seconds, old[1]):
            raise InputError("A span must end after it starts, and within the audio's %(seconds)s s.", seconds=seconds)
    if (starts := [start for start, _ in _spans(item)]) != sorted(starts):
        raise InputError("The segments must keep their order.")
    options = content.get("options", {})
    for letter in filter(None, [content.get("answer"), content.get("words_answer")]):
        if letter not in options:
            raise InputError("“%(name)s” is not one of: %(known)s", name=letter[:100], known=", ".join(options))
