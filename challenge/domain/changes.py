"""Says what an edit changed, with the old and the new value, for the audit log and for refusals."""

import tomllib
from collections.abc import Iterator, Mapping
from difflib import SequenceMatcher
from itertools import takewhile
from typing import Any

from challenge.common.problems import Message

Label = Message | str
QUOTED_CHARACTERS = 500


def describe_changes(old: Mapping[Label, Any], new: Mapping[Label, Any]) -> list[Message]:
    """One sentence for each value that differs. The keys are labels, and a value is a Message or is shown as text."""
    return [
        sentence for label in {**old, **new} for sentence in _describe(label, _shown(old, label), _shown(new, label))
    ]


def with_changes(heading: Message, changes: list[Message]) -> Message:
    """The heading, and under it one line for each change."""
    return Message("%(lines)s", lines=[heading, *changes]) if changes else heading


def describe_protocol_changes(old: str, new: str) -> list[Message]:
    """Of two TOML texts, by key. Comments and layout are not compared."""
    return describe_changes(dict(_flatten(tomllib.loads(old))), dict(_flatten(tomllib.loads(new))))


def _flatten(value: Any, path: str = "") -> Iterator[tuple[Label, Any]]:
    """A table in a list goes by its key where it has one, so that adding a task does not rename the later ones."""
    if isinstance(value, dict):
        for key, part in value.items():
            yield from _flatten(part, f"{path}.{key}" if path else key)
    elif isinstance(value, list) and value and all(isinstance(part, dict) for part in value):
        names = [str(part.get("key", part.get("value"))) for part in value]
        if "None" in names or len(set(names)) < len(names):
            names = [str(number) for number in range(1, len(value) + 1)]
        for name, part in zip(names, value, strict=True):
            yield from _flatten(part, f"{path}[{name}]")
    else:
        yield path, value


def _shown(values: Mapping[Label, Any], label: Label) -> Label:
    value = values.get(label)
    if isinstance(value, bool):
        return Message("Yes") if value else Message("No")
    if isinstance(value, list | tuple):
        return ", ".join(map(str, value))
    return value if isinstance(value, Message) else "" if value is None else str(value)


def _describe(label: Label, old: Label, new: Label) -> Iterator[Message]:
    if old == new:
        return
    for before, after in _changed_lines(old, new) if isinstance(old, str) and isinstance(new, str) else [(old, new)]:
        if not before:
            yield Message("%(what)s: added “%(new)s”.", what=label, new=after)
        elif not after:
            yield Message("%(what)s: removed “%(old)s”.", what=label, old=before)
        else:
            yield Message("%(what)s: from “%(old)s” to “%(new)s”.", what=label, old=before, new=after)


def _changed_lines(old: str, new: str) -> Iterator[tuple[str, str]]:
    """Of a long text, such as a prompt, only the lines that differ are quoted."""
    before, after = old.splitlines(), new.splitlines()
    for kind, start, end, new_start, new_end in SequenceMatcher(None, before, after).get_opcodes():
        if kind != "equal":
            yield _shorten("\n".join(before[start:end]), "\n".join(after[new_start:new_end]))


def _shorten(old: str, new: str) -> tuple[str, str]:
    """Long passages are quoted from shortly before their first difference."""
    start = 0
    if max(len(old), len(new)) > QUOTED_CHARACTERS:
        shared = sum(1 for _ in takewhile(bool, map(str.__eq__, old, new)))
        start = max(0, shared - QUOTED_CHARACTERS // 5)
    end = start + QUOTED_CHARACTERS
    before, after = (("…" if start else "") + text[start:end] + ("…" if text[end:] else "") for text in (old, new))
    return before, after
