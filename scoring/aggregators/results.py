"""What an aggregator returns. Pages, exports and releases present this, and know nothing of any protocol."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from challenge.common.problems import Message
from challenge.protocol import Text
from scoring.aggregators.snapshot import Item
from scoring.maths.planning import Precision

# Our own words, a protocol's words, or a name that is the same in every language.
Label = Message | Text | dict[str, str] | str

OVERALL = "overall"  # the scope that spans the languages; every other scope is a language code
FINAL = "final"  # the key of the column that teams are ranked on


@dataclass(frozen=True, slots=True)
class Figure:
    """An unrounded value with its 95% interval. `value` is None while there is nothing to compute it from."""

    value: float | None
    count: int = 0  # items in the value, penalised ones included
    low: float | None = None
    high: float | None = None
    ratings: int = 0
    penalised: int = 0
    outstanding: int = 0  # items that we have yet to score
    excluded: int = 0  # items whose clip an organizer excluded, which are not in the value


@dataclass(frozen=True, slots=True)
class Column:
    key: str
    title: Label
    decimals: int = 2
    unit: str = ""  # "%" or "s"; values are already in this unit
    better: str = "higher"  # higher, lower or neither
    scale: tuple[float, float] | None = None  # the lowest and the highest possible value
    weight: float = 0  # the final is the sum of weight x value over the columns
    group: Label = ""  # columns of one group stand under one heading
    headline: bool = True  # false for the parts of another column, which the short table leaves out
    part_of: str = ""  # that column's key
    source: str = ""  # judge, raters or scorer; empty when mixed
    # It is computed from the item values of these dimensions, on these tasks (all, when empty), with these tags.
    dimensions: tuple[str, ...] = ()
    tasks: tuple[str, ...] = ()
    tags: dict[str, tuple[Any, ...]] = field(default_factory=dict)

    def covers(self, item: Item) -> bool:
        in_tasks = not self.tasks or item.task in self.tasks
        return in_tasks and all(item.tags.get(tag) in values for tag, values in self.tags.items())


@dataclass(frozen=True, slots=True)
class Outstanding:
    """Items of a team that are unscored through no fault of the team's."""

    language: str
    dimension: str
    source: str  # who has yet to score them: judge, raters or scorer
    count: int


@dataclass(slots=True)
class Standing:
    team: str
    status: str
    final: float | None = None  # rounded as the protocol says; None while withheld, or where no final is defined
    withheld: Message | None = None  # why there is no final
    rank: int | None = None
    rank_range: tuple[int, int] | None = None
    figures: dict[str, dict[str, Figure]] = field(default_factory=dict)  # by scope, then by column key
    penalties: dict[str, int] = field(default_factory=dict)  # penalised responses, by fault
    outstanding: list[Outstanding] = field(default_factory=list)

    @property
    def provisional(self) -> bool:
        return self.final is not None and bool(self.outstanding)

    @property
    def unscored(self) -> int:
        return sum(owed.count for owed in self.outstanding)

    def figure(self, column: str, scope: str = OVERALL) -> Figure:
        return self.figures.get(scope, {}).get(column, Figure(None))


@dataclass(frozen=True, slots=True)
class Difference:
    """A figure of the team `first` minus that of the team `second`. In `Results`, it is the final."""

    first: str
    second: str
    value: float
    low: float | None = None
    high: float | None = None
    p_value: float | None = None  # None where it cannot be tested
    clear: bool = False  # whether it is significant after Holm's correction over all pairs


@dataclass(slots=True)
class ItemValue:
    """One response on one dimension, as it entered the score."""

    team: str
    item: str
    dimension: str
    value: float | str | None  # a number or a label; None when outstanding or undefined
    ratings: int = 0
    fault: str = ""  # set when the value is a penalty
    outstanding: bool = False
    excluded: bool = False  # an organizer excluded its clip, so it has no value and none is owed


class LazyItemValues(Sequence[ItemValue]):
    """A list that is made when it is first read. It has an entry for each score, and most pages read none."""

    def __init__(self, make: Callable[[], list[ItemValue]]) -> None:
        self._make = make

    @cached_property
    def _values(self) -> list[ItemValue]:
        return self._make()

    def __getitem__(self, place: Any) -> Any:
        return self._values[place]

    def __iter__(self) -> Iterator[ItemValue]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and self._values == list(other)

    def __reduce__(self) -> tuple[Any, ...]:
        """It is pickled and copied as a plain list."""
        return list, (self._values,)


@dataclass(frozen=True, slots=True)
class Note:
    message: Message
    warning: bool = False


@dataclass(slots=True)
class Table:
    """Figures that stand beside the leaderboard, such as a breakdown or diagnostics. It has a row for each team."""

    key: str
    title: Label
    columns: list[Column]
    figures: dict[str, dict[str, dict[str, Figure]]]  # by team, then by scope, then by column key
    plot: bool = False  # whether the columns are steps along one axis, to be drawn as a line for each team
    description: Label = ""
    axis: Label = ""  # what the steps are


@dataclass(slots=True)
class Results:
    languages: list[str]
    columns: list[Column]  # FINAL comes first, where the protocol defines one
    standings: list[Standing]  # best first
    differences: list[Difference] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)
    items: Sequence[ItemValue] = field(default_factory=list)
    method: dict[str, Any] = field(default_factory=dict)  # settings that shaped the figures, such as a random seed
    summary_keys: tuple[str, ...] = ()  # columns that each row of the JSON leaderboard carries beside the final
    precision: Precision | None = None  # for the planner, which otherwise uses the differences' intervals

    @property
    def has_final(self) -> bool:
        return any(column.key == FINAL for column in self.columns)

    @property
    def unscored(self) -> int:
        return sum(standing.unscored for standing in self.standings)

    @property
    def complete(self) -> bool:
        return not self.unscored

    def all_columns(self) -> dict[str, Column]:
        """The leaderboard's columns and those of the tables beside it, by key."""
        beside = [column for table in self.tables for column in table.columns]
        return {column.key: column for column in [*beside, *self.columns]}

    def standing(self, team: str) -> Standing | None:
        return next((standing for standing in self.standings if standing.team == team), None)

    def figure(self, team: str, column: str, scope: str = OVERALL) -> Figure:
        """From the leaderboard, or from a table beside it."""
        places = [standing.figures for standing in self.standings if standing.team == team]
        places += [table.figures.get(team, {}) for table in self.tables]
        return next((place[scope][column] for place in places if column in place.get(scope, {})), Figure(None))
