"""The `[scoring]` table of a protocol that uses `weighted-means`."""

from collections.abc import Iterator
from typing import Literal

from pydantic import Field

from challenge.common.problems import Message
from challenge.protocol import Protocol, Settings, Text
from challenge.protocol.schema import NO_TEXT, Key
from scoring.aggregators.results import FINAL

TagValue = bool | int | float | str


class ColumnOptions(Settings):
    key: Key
    title: Text
    dimensions: list[Key] = Field(min_length=1)  # of several, the mean of their means
    tasks: list[Key] = []  # by default, all on which the dimensions are scored
    tags: dict[str, list[TagValue]] = {}  # only items that have one of these values
    share_of: float | str | None = None  # the share of scores that equal this, in place of their mean
    unit: Literal["", "%", "s"] = ""
    decimals: int | None = Field(None, ge=0, le=6)  # by default, the protocol's
    better: Literal["higher", "lower", "neither"] = "higher"
    group: Text = NO_TEXT
    languages: Literal["mean", "pooled"] = "mean"  # overall: the mean of the languages, or of all their items


class BreakdownOptions(ColumnOptions):
    """The same figure for each value of an item's tag."""

    tag: str
    values: list[TagValue] = []  # by default, all that the test set has
    cumulative: bool = False  # each value stands for itself and all below it
    plot: bool = False
    axis: Text = NO_TEXT  # what the values are, such as "Round"


class Options(Settings):
    columns: list[ColumnOptions] = []
    breakdowns: list[BreakdownOptions] = []


def find_mistakes(protocol: Protocol) -> Iterator[tuple[str, Message]]:
    """What is wrong between well-formed options and the rest of the protocol, by key."""
    options = Options.model_validate(protocol.scoring)
    labelled = {dimension.key for dimension in protocol.dimensions if dimension.is_labels}
    known = {"dimensions": [d.key for d in protocol.dimensions], "tasks": [task.key for task in protocol.tasks]}
    taken = {FINAL}

    def check(place: str, key: str, means_of: list[str]) -> Iterator[tuple[str, Message]]:
        if key in taken:
            yield f"{place}.key", Message("“%(name)s” is already the key of a column", name=key)
        taken.add(key)
        for name in sorted(labelled.intersection(means_of)):
            yield f"{place}.dimensions", Message("“%(name)s” has labels, and so a share but no mean", name=name)

    for number, component in enumerate(protocol.components, 1):
        yield from check(f"components[{number}]", component.key, component.dimensions)
    for table, columns in (("columns", options.columns), ("breakdowns", options.breakdowns)):
        for number, column in enumerate(columns, 1):
            place = f"scoring.{table}[{number}]"
            yield from check(place, column.key, column.dimensions if column.share_of is None else [])
            for field, names in (("dimensions", column.dimensions), ("tasks", column.tasks)):
                for name in sorted(set(names).difference(known[field])):
                    yield f"{place}.{field}", _unknown(name, known[field])
            for dimension in protocol.dimensions:
                listed = dimension.key in column.dimensions and dimension.levels
                if listed and column.share_of is not None and column.share_of not in dimension.values:
                    yield f"{place}.share_of", _unknown(str(column.share_of), list(map(str, dimension.values)))


def _unknown(name: str, known: list[str]) -> Message:
    return Message("“%(name)s” is not one of: %(known)s", name=name, known=", ".join(known))
