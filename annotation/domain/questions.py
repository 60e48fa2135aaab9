"""A protocol's dimensions as the questions that raters answer."""

import json
from dataclasses import dataclass

from challenge.protocol import Dimension
from challenge.protocol.schema import Score


@dataclass(frozen=True)
class Option:
    value: Score
    number: str  # what the rater sees and, if it is one digit, presses
    title: str
    text: str

    @property
    def json(self) -> str:
        return json.dumps(self.value)

    @property
    def key(self) -> str:
        return self.number if len(self.number) == 1 else ""


@dataclass(frozen=True)
class Question:
    key: str
    title: str
    text: str
    options: list[Option]


def ask(dimension: Dimension, language: str) -> Question:
    levels = {level.value: level for level in dimension.levels}
    options = []
    for value, number in numbers_of(dimension).items():
        level = levels.get(value)
        title, text = (level.title.pick(language), level.text.pick(language)) if level else ("", "")
        options.append(Option(value, number, title, text))
    return Question(dimension.key, dimension.title.pick(language), dimension.question.pick(language), options)


def numbers_of(dimension: Dimension) -> dict[Score, str]:
    """The number that a rater sees for each answer: a level's value, or a label's place in the list."""
    if dimension.is_labels:
        return {value: str(place) for place, value in enumerate(dimension.values, start=1)}
    return {value: f"{value:g}" for value in dimension.values}
