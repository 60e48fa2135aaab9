"""Match a table's headings and scores to the protocol's dimensions and levels."""

from collections.abc import Iterable

from annotation.domain.tables.cells import parse_score
from challenge.common.problems import InputError
from challenge.common.tables.headers import Vocabulary, normalise
from challenge.protocol import Dimension
from challenge.protocol.schema import Score

ENDINGS = ("", "score", "rating", "得分", "评分", "分数")


def dimension_names(dimensions: Iterable[Dimension]) -> Vocabulary:
    names = {each.key: [each.key, *each.aliases, *each.title.root.values()] for each in dimensions}
    return Vocabulary({key: [name + ending for name in own for ending in ENDINGS] for key, own in names.items()})


def find_level(dimension: Dimension, given: Score, file: str, line: int) -> Score:
    """The level that a number, a label or a level's title stands for."""
    number = parse_score(given) if isinstance(given, str) else given
    if not dimension.is_labels and number is not None and number in dimension.values:
        return number
    text = given if isinstance(given, str) else f"{given:g}"
    if dimension.is_labels or number is None:
        for level in dimension.levels:
            if normalise(text) in filter(None, map(normalise, [str(level.value), *level.title.root.values()])):
                return level.value
    raise InputError(
        "%(value)s is not on the scale of %(dimension)s, which has %(levels)s.",
        file=file,
        line=line,
        value=text[:50],
        dimension=dimension.key,
        levels=", ".join(map(str, dimension.values))[:200],
    )
