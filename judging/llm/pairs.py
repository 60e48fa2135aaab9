"""The prompt that puts two systems' replies to a judge side by side. It never names a team."""

from collections.abc import Sequence
from itertools import takewhile
from typing import TypeVar

from challenge.protocol import Dimension, Text
from challenge.protocol.schema import Level
from judging.llm.exhibits import Exhibit, Prompt, Recording
from judging.llm.prompts import Rubric, delimit, write_rubric

Part = TypeVar("Part")

TASK = Text(
    {
        "en": "Two spoken dialogue systems, A and B, were given the same input. For each question below, say whose "
        "reply the user would find better. The order in which they are shown tells you nothing about them.",
        "zh": "两个语音对话系统 A 和 B 收到了相同的输入。请针对下面的每个问题，判断用户会觉得哪个系统的回复更好。"
        "两者出现的先后顺序不说明任何问题。",
    }
)
SIDE = Text({"en": "System {side} · {title}", "zh": "系统 {side} · {title}"})
LEVELS = [
    Level(value="A", text=Text({"en": "System A's reply is better.", "zh": "系统 A 的回复更好。"})),
    Level(value="B", text=Text({"en": "System B's reply is better.", "zh": "系统 B 的回复更好。"})),
    Level(value="tie", text=Text({"en": "Neither is better.", "zh": "两者不分高下。"})),
]
CHOICES = {"A": -1, "tie": 0, "B": 1}  # as in people's answers: the second against the first


def write_pair_rubric(questions: Sequence[Dimension], language: str, takes_audio: bool, ties: bool) -> Rubric | None:
    """A question about the sound is put only to a judge that hears it. None if no question is left."""
    levels = LEVELS if ties else LEVELS[:2]
    asked = [
        question.model_copy(update={"levels": levels, "step": None})
        for question in questions
        if takes_audio or "audio" not in question.needs
    ]
    return write_rubric(TASK, asked, language, takes_audio) if asked else None


def write_pair_prompt(rubric: Rubric, first: Exhibit, second: Exhibit) -> Prompt:
    """What the two exhibits begin with alike, such as the user's words, is shown once."""

    def titled(side: str, title: str) -> str:
        return SIDE.pick(rubric.language).format(side=side, title=title) if side else title

    parts: list[str | Recording] = [
        delimit(titled(side, section.title), section.text)
        for side, section in _by_side(first.sections, second.sections)
    ]
    for side, recording in _by_side(first.recordings, second.recordings) if rubric.with_audio else ():
        parts += [f"{titled(side, recording.title)}:", recording]
    return Prompt(rubric.instructions, tuple(parts))


def _by_side(first: Sequence[Part], second: Sequence[Part]) -> list[tuple[str, Part]]:
    """Each side keeps its last part, which is its reply, even if the two are alike."""
    shared = len(list(takewhile(lambda pair: pair[0] == pair[1], zip(first[:-1], second[:-1], strict=False))))
    sides = {"": first[:shared], "A": first[shared:], "B": second[shared:]}
    return [(side, part) for side, parts in sides.items() for part in parts]
