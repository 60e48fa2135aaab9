"""The paired differences between two systems, and whether the second is a regression."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from challenge.common.problems import InputError, Message, Problem
from challenge.protocol import Protocol
from challenge.readers.datasheet import SYNTHETIC_CAVEAT
from scoring.aggregators.base import load_aggregator
from scoring.aggregators.duplex.columns import ESTIMATED_LABELS
from scoring.aggregators.duplex.notes import driven_late, hardware_notes
from scoring.aggregators.results import OVERALL, Column, Difference, Figure, Results, Standing
from scoring.aggregators.snapshot import Snapshot
from scoring.domain.differences.columns import find_columns, main_columns, sources_of
from scoring.domain.differences.item_changes import ItemChange, PairedValues
from scoring.domain.result_formats import plain
from scoring.maths.ranks import holm

FEW_CHANGES = 10  # With fewer changed items, a paired interval covers less often than it claims.
ROUGH = Message("Fewer than %(count)s items changed, so the interval is rough.", count=FEW_CHANGES)


class Change(StrEnum):
    """How the second system stands to the first in one column."""

    BETTER = "better"
    WORSE = "worse"
    DIFFERENT = "different"  # clearly so, in a column where neither end is better
    TOLERATED = "tolerated"  # clearly worse, but by no more than the tolerance
    UNCLEAR = "unclear"
    UNKNOWN = "unknown"  # There is no interval.


class Outcome(StrEnum):
    REGRESSION = "regression"
    NO_REGRESSION = "no_regression"
    UNDECIDED = "undecided"


CHANGE_TITLES = {
    Change.BETTER: Message("Clearly better"),
    Change.WORSE: Message("Clearly worse"),
    Change.DIFFERENT: Message("Clear difference"),
    Change.TOLERATED: Message("Worse, within the tolerance"),
    Change.UNCLEAR: Message("Not clear"),
    Change.UNKNOWN: Message("Cannot be tested"),
}


@dataclass(frozen=True)
class Choice:
    """What is compared, and how strictly."""

    columns: Sequence[str] = ()  # by default, the main ones
    language: str | None = None
    tolerance: float = 0  # in the columns' unit
    ignore_doubts: bool = False

    def __post_init__(self) -> None:
        if not 0 <= self.tolerance < math.inf:
            raise InputError("The tolerance must be a number from 0 up.")
        if self.tolerance and not self.columns:
            raise InputError("A tolerance is in a column's unit, so name the column too.")


@dataclass(frozen=True)
class Mismatch:
    """A way in which the two were scored differently. It bears on the columns of one source, or on all."""

    message: Message
    source: str = ""


@dataclass(frozen=True)
class ColumnChange:
    column: Column
    first: Figure
    second: Figure
    difference: float | None  # the second less the first
    low: float | None
    high: float | None
    p_value: float | None  # before Holm's correction
    change: Change
    changed_items: int
    doubts: list[Message]  # why this difference may not be the systems' own

    def as_json(self) -> dict[str, Any]:
        column = self.column
        return {
            "column": column.key,
            "title": plain(column.title),
            "unit": column.unit,
            "better": column.better,
            "first": self.first.value,
            "second": self.second.value,
            "difference": self.difference,
            "low": self.low,
            "high": self.high,
            "p_value": self.p_value,
            "change": self.change.value,
            "count": max(self.first.count, self.second.count),
            "changed_items": self.changed_items,
            "doubts": plain(self.doubts),
        }


@dataclass(frozen=True)
class Comparison:
    first: str
    second: str
    scope: str
    outcome: Outcome
    columns: list[ColumnChange]
    items: list[ItemChange] = field(repr=False)  # all that changed, the largest change first
    remarks: list[Message]  # what a reader must know, beside the columns' doubts
    simulated: bool
    synthetic: bool

    @property
    def cautions(self) -> dict[Message, list[Column]]:
        """Each doubt once, and the roughness of intervals, with the columns that it bears on."""
        cautions: dict[Message, list[Column]] = {}
        for each in self.columns:
            is_rough = each.low is not None and 0 < each.changed_items < FEW_CHANGES
            for message in [*each.doubts, ROUGH] if is_rough else each.doubts:
                cautions.setdefault(message, []).append(each.column)
        return cautions

    @property
    def warnings(self) -> list[Problem]:
        named = [
            Message("%(cause)s Columns: %(names)s.", cause=cause, names=", ".join(column.key for column in columns))
            for cause, columns in self.cautions.items()
        ]
        return [Problem("warning", message) for message in [*named, *self.remarks]]

    def as_json(self) -> dict[str, Any]:
        return {
            "first": self.first,
            "second": self.second,
            "language": None if self.scope == OVERALL else self.scope,
            "simulated": self.simulated,
            "synthetic": self.synthetic,
            "outcome": self.outcome.value,
            "columns": [each.as_json() for each in self.columns],
            "items": [
                {
                    "item": change.item.id,
                    "values": [
                        {"dimension": pair.dimension, "first": pair.first.value, "second": pair.second.value}
                        for pair in change.values
                    ],
                }
                for change in self.items
            ],
            "warnings": [str(warning) for warning in self.warnings],
        }


@dataclass(frozen=True)
class Scored:
    """Results with what they were combined from. The snapshot needs no evidence."""

    protocol: Protocol
    snapshot: Snapshot
    tallies: Mapping[str, Any]
    results: Results


def compare_teams(
    scored: Scored,
    first: str,
    second: str,
    choice: Choice,
    mismatches: Sequence[Mismatch] = (),
    remarks: Sequence[Message] = (),
) -> Comparison:
    """The columns are one family of tests, so asking for more of them makes no false alarm likelier."""
    protocol, results = scored.protocol, scored.results
    sides = [_standing(results, first), _standing(results, second)]
    mismatches = [*mismatches, *_drive_mismatches(scored.snapshot, (first, second))]
    scope = _scope(results, choice.language)
    columns = find_columns(results, choice.columns) or main_columns(results, protocol, sides, scope)
    keys = [column.key for column in columns]
    paired = load_aggregator(protocol).pair(scored.snapshot, scored.tallies, (second, first), keys, scope)
    values = PairedValues(protocol, scored.snapshot.items, results, first, second, scope)

    figures = {key: (results.figure(first, key, scope), results.figure(second, key, scope)) for key in keys}
    # A withheld figure must not show through its difference.
    gaps = {key: _gap(*pair, paired.get(key)) for key, pair in figures.items() if None not in (f.value for f in pair)}
    tested = {key: gap.p_value for key, gap in gaps.items() if gap.p_value is not None}
    clear = dict(zip(tested, holm(list(tested.values())), strict=True))

    changes = []
    for column in columns:
        gap, behind = gaps.get(column.key), list(values.behind(column))
        sources = sources_of(column, results, protocol)
        doubts = [each.message for each in mismatches if not each.source or each.source in sources]
        doubts += _shortfalls(sides, any(pair.unscored for pair in behind), "judge" in sources)
        changes.append(
            ColumnChange(
                column,
                first=figures[column.key][0],
                second=figures[column.key][1],
                difference=gap.value if gap else None,
                low=gap.low if gap else None,
                high=gap.high if gap else None,
                p_value=gap.p_value if gap else None,
                change=_change(column, gap, clear.get(column.key), choice.tolerance),
                changed_items=len({pair.first.item for pair in behind if pair.differs}),
                doubts=doubts,
            )
        )
    outcome = _outcome(changes, choice.ignore_doubts)
    voices = [SYNTHETIC_CAVEAT] if scored.snapshot.synthetic else []
    said = list(dict.fromkeys([*voices, *remarks, *_remarks(scored, sides, changes, chosen=bool(choice.columns))]))
    marks = scored.snapshot.simulated, scored.snapshot.synthetic
    return Comparison(first, second, scope, outcome, changes, values.changes(columns), said, *marks)


def _standing(results: Results, team: str) -> Standing:
    if standing := results.standing(team):
        return standing
    raise InputError("%(team)s has no submission yet.", team=team)


def _scope(results: Results, language: str | None) -> str:
    if language and language not in results.languages:
        raise InputError("“%(name)s” is not one of: %(known)s", name=language, known=", ".join(results.languages))
    return language or OVERALL


def _gap(first: Figure, second: Figure, paired: Difference | None) -> Difference:
    return paired or Difference("", "", (second.value or 0) - (first.value or 0))


def _change(column: Column, gap: Difference | None, clear: bool | None, tolerance: float) -> Change:
    if gap is None or clear is None:
        return Change.UNKNOWN
    if not clear:
        return Change.UNCLEAR
    if column.better == "neither":
        return Change.DIFFERENT
    loss = gap.value if column.better == "lower" else -gap.value
    return Change.WORSE if loss > tolerance else Change.TOLERATED if loss > 0 else Change.BETTER


def _drive_mismatches(snapshot: Snapshot, names: Sequence[str]) -> Iterator[Mismatch]:
    teams = [team for team in snapshot.teams if team.name in names and "drive" in team.details]
    drives = [team.details["drive"] for team in teams]
    if driven_late(teams):
        yield Mismatch(Message("The driver was late, which can pass for a slower system."), "scorer")
    if given_up := sum(drive["given_up"] for drive in drives):
        message = Message("The drive gave up on %(count)s items, whose replies count as missing.", count=given_up)
        yield Mismatch(message)
    users = [drive["simulated_user"] for drive in drives if drive["simulated_user"]]
    if len(users) == 2 and users[0] != users[1]:
        yield Mismatch(Message("The two talked with different simulated users."), "judge")


def _shortfalls(sides: Sequence[Standing], unscored: bool, judged: bool) -> Iterator[Message]:
    if unscored:
        yield Message("Some items have no score on one side or on both.")
    if judged and any(side.figure(ESTIMATED_LABELS.key).value for side in sides):
        yield Message("Some behaviour labels come from timing rules, not from a judge.")


def _outcome(changes: Sequence[ColumnChange], ignore_doubts: bool) -> Outcome:
    """Only sound evidence can show a regression, and only complete evidence can show that there is none."""
    directed = [each for each in changes if each.column.better != "neither"]
    sound = [each for each in directed if each.change != Change.UNKNOWN and (ignore_doubts or not each.doubts)]
    if any(each.change == Change.WORSE for each in sound):
        return Outcome.REGRESSION
    return Outcome.NO_REGRESSION if directed and len(sound) == len(directed) else Outcome.UNDECIDED


def _remarks(
    scored: Scored, sides: Sequence[Standing], changes: Sequence[ColumnChange], chosen: bool
) -> Iterator[Message]:
    results, shown = scored.results, {each.column.key for each in changes}
    absent = [column for column in results.columns if column.headline and column.key not in shown]
    if not chosen and any("raters" in sources_of(column, results, scored.protocol) for column in absent):
        yield Message("Nobody has rated either system, so the columns that need raters are left out.")
    if any(each.difference is not None and each.low is None for each in changes):
        yield Message("A difference has an interval only if each of its parts has two items, and two raters if rated.")
    if any(each.column.unit == "s" for each in changes):
        teams = [team for team in scored.snapshot.teams if team.name in (side.team for side in sides)]
        yield from (note.message for note in hardware_notes(teams))
    if changes and all(each.column.better == "neither" for each in changes):
        yield Message("In these columns neither end is better, so they can show no regression.")
    if any(each.difference is None and not each.column.dimensions for each in changes):
        for side in (side for side in sides if side.withheld):
            yield Message("%(team)s has no final. %(cause)s", team=side.team, cause=side.withheld)
