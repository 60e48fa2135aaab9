"""Says what an edit changed, with the old and the new value, for the audit log and for refusals."""

from collections.abc import Iterator, Mapping
from difflib import SequenceMatcher
from typing import Any

from challenge.problems import Message

Label = Message | str


def describe_changes(old: Mapping[Label, Any], new: Mapping[Label, Any]) -> list[Message]:
    """One sentence for each value that differs. The keys are labels, and a value is a Message or is shown as text."""
    return [
        sentence for label in {**old, **new} for sentence in _describe(label, _shown(old, label), _shown(new, label))
    ]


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
            yield "\n".join(before[start:end]), "\n".join(after[new_start:new_end])
