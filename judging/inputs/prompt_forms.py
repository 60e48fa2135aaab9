"""The two ways to fill a supplied prompt. Like the scripts of HumDial 2026, they put no delimiters around replies."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from challenge.common.problems import Message
from challenge.protocol.checks import PromptMistake
from judging.llm.exhibits import Prompt, Recording

# Not `str.format`, which would let a prompt reach attributes and indexes.
_BRACES = re.compile(r"\{\{|\}\}|\{(?P<name>[^{}\n]{0,80})\}|[{}]")


@dataclass(frozen=True)
class FormatString:
    """The prompt is a Python format string. Filled, it is the only message, and any audio comes before it."""

    with_reply: tuple[str, ...]  # the fields that hold the scored reply
    others: tuple[str, ...] = ()

    @property
    def fields(self) -> tuple[str, ...]:
        return self.with_reply + self.others

    def find_mistake(self, prompt: str) -> PromptMistake | None:
        places = [found for found in _BRACES.finditer(prompt) if found[0] not in ("{{", "}}")]
        for place in places:
            if place["name"] not in self.fields:
                cause = Message(
                    "“%(text)s” is none of the fields %(fields)s; write {{ and }} for plain braces",
                    text=place[0],
                    fields=_listed(self.fields),
                )
                return prompt.count("\n", 0, place.start()) + 1, cause
        if not any(place["name"] in self.with_reply for place in places):
            return None, Message(
                "the judge would not see the reply; add one of %(fields)s", fields=_listed(self.with_reply)
            )
        return None

    def fill(self, prompt: str, fields: Mapping[str, str], recordings: Sequence[Recording]) -> Prompt:
        text = _BRACES.sub(lambda found: fields[found["name"]] if found["name"] else found[0][0], prompt)
        return Prompt("", (*recordings, text))


class SystemMessage:
    """The prompt is the system message as it stands. The user's message is the fields as one JSON object."""

    fields = ()

    def find_mistake(self, prompt: str) -> PromptMistake | None:
        return None

    def fill(self, prompt: str, fields: Mapping[str, str], recordings: Sequence[Recording]) -> Prompt:
        return Prompt(prompt, (*recordings, compact_json(fields)))


def compact_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def _listed(fields: Sequence[str]) -> str:
    return ", ".join(f"{{{name}}}" for name in fields)
