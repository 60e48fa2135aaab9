"""From a protocol to the columns of its leaderboard."""

from dataclasses import dataclass, replace
from typing import Any

from challenge.common.problems import Message
from challenge.protocol import Dimension, Protocol, Text
from scoring.aggregators.means.options import BreakdownOptions, ColumnOptions, Options
from scoring.aggregators.results import FINAL, Column
from scoring.aggregators.snapshot import Item

MOST_TAG_VALUES = 50


@dataclass(frozen=True)
class Measure:
    """A column, with what it takes to work it out."""

    column: Column
    share_of: float | str | None = None
    pooled: bool = False

    @property
    def factor(self) -> int:
        return 100 if self.column.unit == "%" else 1


def leaderboard_measures(protocol: Protocol, options: Options) -> list[Measure]:
    """The components, each followed by its parts, and then the listed columns or else every other dimension."""
    measures: dict[str, Measure] = {}
    for component in protocol.components:
        whole = ColumnOptions(key=component.key, title=component.title, dimensions=component.dimensions)
        measures[component.key] = _measure(protocol, whole, weight=component.weight or 0)
        for key in component.dimensions if len(component.dimensions) > 1 else []:
            (part,) = _plain_columns(protocol.dimension(key))
            measures.setdefault(key, _measure(protocol, part, headline=False, part_of=component.key))

    covered = {key for component in protocol.components for key in component.dimensions}
    others = [column for d in protocol.dimensions if d.key not in covered for column in _plain_columns(d)]
    for column in options.columns or others:
        measures.setdefault(column.key, _measure(protocol, column))
    return list(measures.values())


def final_column(protocol: Protocol, measures: list[Measure]) -> Column | None:
    weighted = [measure.column for measure in measures if measure.column.weight]
    if not weighted:
        return None
    ends = [(column.weight * column.scale[0], column.weight * column.scale[1]) for column in weighted if column.scale]
    least, most = (round(sum(end[side] for end in ends), 9) for side in (0, 1))
    return Column(
        FINAL, Message("Final"), protocol.decimals, scale=(least, most) if len(ends) == len(weighted) else None
    )


def breakdown_measures(protocol: Protocol, options: BreakdownOptions, items: list[Item]) -> list[Measure]:
    whole = _measure(protocol, options)
    tagged = [item.tags.get(options.tag) for item in items if not options.tasks or item.task in options.tasks]
    seen = sorted({value for value in tagged if isinstance(value, int | float | str)}, key=_in_order)
    measures = []
    for value in options.values or seen[:MOST_TAG_VALUES]:
        values = [other for other in seen if _in_order(other) <= _in_order(value)] if options.cumulative else [value]
        title = f"{values[0]}–{value}" if len(values) > 1 else str(value)
        tags = {**whole.column.tags, options.tag: tuple(values)}
        column = replace(whole.column, key=f"{options.key}:{value}", title=title, tags=tags, group=options.title)
        measures.append(replace(whole, column=column))
    return measures


def _in_order(value: Any) -> tuple[bool, Any]:
    return isinstance(value, str), value


def _plain_columns(dimension: Dimension) -> list[ColumnOptions]:
    """A scale gives its mean. Labels have none, and give the share of each."""
    if not dimension.is_labels:
        return [ColumnOptions(key=dimension.key, title=dimension.title, dimensions=[dimension.key])]
    return [
        ColumnOptions(
            key=f"{dimension.key[:60]}.{number}",
            title=level.title or Text({"en": str(level.value)}),
            dimensions=[dimension.key],
            share_of=level.value,
            unit="%",
            decimals=1,
            better="neither",
            group=dimension.title,
        )
        for number, level in enumerate(dimension.levels, 1)
    ]


def _measure(protocol: Protocol, options: ColumnOptions, **more: Any) -> Measure:
    dimensions = [protocol.dimension(key) for key in options.dimensions]
    sources = {dimension.scored_by for dimension in dimensions}
    column = Column(
        key=options.key,
        title=options.title,
        decimals=protocol.decimals if options.decimals is None else options.decimals,
        unit=options.unit,
        better=options.better,
        scale=_scale(options, dimensions),
        group=options.group or "",
        source=sources.pop() if len(sources) == 1 else "",
        dimensions=tuple(options.dimensions),
        tasks=tuple(options.tasks),
        tags={tag: tuple(values) for tag, values in options.tags.items()},
        **more,
    )
    return Measure(column, options.share_of, pooled=options.languages == "pooled")


def _scale(options: ColumnOptions, dimensions: list[Dimension]) -> tuple[float, float] | None:
    if options.unit == "%":
        return 0, 100
    if options.share_of is not None:
        return 0, 1
    if not all(dimension.levels for dimension in dimensions):
        return None
    count = len(dimensions)
    return sum(min(d.values) for d in dimensions) / count, sum(max(d.values) for d in dimensions) / count
