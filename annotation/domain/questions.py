"""A protocol's dimensions as the questions that raters answer."""

import json
import tomllib
from dataclasses import dataclass
from pathlib import Path

from annotation.models import Study
from challenge.protocol import Dimension, Protocol
from challenge.protocol.schema import Level, Score

_SIDE_BY_SIDE = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
_LEVELS = {method: [Level(**each) for each in scale["levels"]] for method, scale in _SIDE_BY_SIDE["scales"].items()}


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


def comparable_dimensions(protocol: Protocol) -> list[Dimension]:
    """What a side-by-side test can ask about: whatever people can put in order, and the reply as a whole."""
    ordered = [each for each in protocol.dimensions if each.scored_by != "scorer" and not each.is_labels]
    overall = Dimension(**_SIDE_BY_SIDE["overall"], tasks=[task.key for task in protocol.tasks])
    return ordered if any(each.key == overall.key for each in ordered) else [*ordered, overall]


def scale_of(study: Study, key: str) -> Dimension:
    """A dimension as the study asks it. A side-by-side test puts the scale of its method in place of the protocol's."""
    protocol = study.challenge.protocol
    if not study.is_side_by_side:
        return protocol.dimension(key)
    dimension = {each.key: each for each in (*protocol.dimensions, *comparable_dimensions(protocol))}[key]
    levels = [level for level in _LEVELS[study.method] if level.value or study.allow_ties]
    return dimension.model_copy(update={"step": None} | _SIDE_BY_SIDE["scales"][study.method] | {"levels": levels})


def ask(dimension: Dimension, language: str, *, by_place: bool = False) -> Question:
    """`by_place` numbers the options from 1, as a pair's values are below 0 for one side."""
    levels = {level.value: level for level in dimension.levels}
    options = []
    for value, number in numbers_of(dimension, by_place=by_place).items():
        level = levels.get(value)
        title, text = (level.title.pick(language), level.text.pick(language)) if level else ("", "")
        options.append(Option(value, number, title, text))
    return Question(dimension.key, dimension.title.pick(language), dimension.question.pick(language), options)


def numbers_of(dimension: Dimension, *, by_place: bool = False) -> dict[Score, str]:
    """The number that a rater sees for each answer: a level's value, or a label's place in the list."""
    if dimension.is_labels or by_place:
        return {value: str(place) for place, value in enumerate(dimension.values, start=1)}
    return {value: f"{value:g}" for value in dimension.values}
