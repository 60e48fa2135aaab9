"""The items on which two systems scored differently, the largest change first."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from challenge.protocol import Protocol
from scoring.aggregators.results import OVERALL, Column, ItemValue, Label, Results
from scoring.aggregators.snapshot import Item
from scoring.domain.differences.columns import parts_of


@dataclass(frozen=True)
class ValueChange:
    """One item on one dimension. A value is a number, a label, or None where the reply has none."""

    dimension: str
    title: Label
    first: ItemValue
    second: ItemValue

    @property
    def unscored(self) -> bool:
        return any(side.outstanding or side.excluded for side in (self.first, self.second))

    @property
    def differs(self) -> bool:
        return not self.unscored and self.first.value != self.second.value


@dataclass(frozen=True)
class ItemChange:
    item: Item
    values: list[ValueChange]  # only those that differ
    size: float  # the sum of the changes, each as a share of its dimension's range


class PairedValues:
    """Both systems' values for each item of one language, or of all."""

    def __init__(
        self, protocol: Protocol, items: list[Item], results: Results, first: str, second: str, scope: str
    ) -> None:
        self._protocol, self._results = protocol, results
        self._items = {item.id: item for item in items if scope in (OVERALL, item.language)}
        titles: dict[str, Label] = {key: column.title for key, column in results.all_columns().items()}
        titles |= {dimension.key: dimension.title for dimension in protocol.dimensions}
        seconds = {(value.item, value.dimension): value for value in results.items if value.team == second}
        self._by_dimension: dict[str, list[ValueChange]] = defaultdict(list)
        for value in results.items:
            key = value.dimension
            if value.team == first and value.item in self._items and (other := seconds.get((value.item, key))):
                self._by_dimension[key].append(ValueChange(key, titles.get(key, key), value, other))

    def behind(self, column: Column) -> Iterator[ValueChange]:
        for part in parts_of(column, self._results):
            for key in part.dimensions:
                yield from (pair for pair in self._by_dimension[key] if part.covers(self._items[pair.first.item]))

    def changes(self, columns: Iterable[Column]) -> list[ItemChange]:
        by_item: dict[str, dict[str, ValueChange]] = defaultdict(dict)
        for pair in (pair for column in columns for pair in self.behind(column) if pair.differs):
            by_item[pair.first.item][pair.dimension] = pair
        ranges = {key: self._range(key) for key in self._by_dimension}
        changes = [
            ItemChange(self._items[item], list(pairs.values()), sum(_size(p, ranges[key]) for key, p in pairs.items()))
            for item, pairs in by_item.items()
        ]
        return sorted(changes, key=lambda change: (-change.size, change.item.id))

    def _range(self, key: str) -> float:
        """A measure has no scale of its own, so the range of both systems' values stands in for one."""
        levels = [
            level for dimension in self._protocol.dimensions if dimension.key == key for level in dimension.values
        ]
        seen = [side.value for pair in self._by_dimension[key] for side in (pair.first, pair.second)]
        numbers = [each for each in [*levels, *seen] if isinstance(each, int | float)]
        return max(numbers, default=0) - min(numbers, default=0)


def _size(pair: ValueChange, span: float) -> float:
    """Another label, or a value that only one side has, is a change over the whole range."""
    first, second = pair.first.value, pair.second.value
    return abs(second - first) / span if isinstance(first, int | float) and isinstance(second, int | float) else 1
