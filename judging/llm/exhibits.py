"""What a judge is shown of one response. A task's `judge.view` names the judge input that builds it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from challenge.common.problems import Message
from challenge.protocol import Protocol
from challenge.readers.intake import ItemData, ResponseData
from judging.maths.timing import Word


@dataclass(frozen=True)
class Analysis:
    """What scorers and transcribers have found out about a response so far."""

    measurements: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)  # by scorer
    words: Mapping[str, list[Word]] = field(default_factory=dict)  # by role; absent where they are not known


@dataclass(frozen=True)
class Section:
    title: str  # in the item's language
    text: str  # untrusted; the prompt delimits it


@dataclass(frozen=True)
class Recording:
    title: str
    sha256: str


@dataclass(frozen=True)
class Exhibit:
    sections: Sequence[Section]
    recordings: Sequence[Recording] = ()  # attached only where the task allows audio and the judge takes it
    reply: str = ""  # the system's own words, which the audit looks at
    fields: Mapping[str, str] = field(default_factory=dict)  # what a supplied prompt is filled with


@dataclass(frozen=True)
class Prompt:
    instructions: str  # the system message, if there is one
    parts: tuple[str | Recording, ...]  # the user's message

    def __str__(self) -> str:
        parts = [part if isinstance(part, str) else f"[audio sha256:{part.sha256}]" for part in self.parts]
        return "\n\n".join([self.instructions, *parts] if self.instructions else parts)


class NotReady(Exception):
    """The judge cannot be asked yet, through no fault of the team's. The response stays unscored."""

    def __init__(self, message: Message) -> None:
        super().__init__(str(message))
        self.message = message


# A judge input returns None for a response that needs no verdict.
JudgeInput = Callable[[Protocol, ItemData, ResponseData, Analysis], Exhibit | None]
