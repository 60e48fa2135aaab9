"""Lays results out as tables, for any aggregator."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from django.utils.translation import gettext as _

from challenge.models import Team
from challenge.ui.tags.text import say
from scoring.aggregators.results import FINAL, OVERALL, Column, Figure, Results, Standing, Table
from scoring.domain.leaderboard.links import Links
from scoring.domain.leaderboard.titles import SOURCES
from scoring.domain.result_formats import format_value
from scoring.domain.sensitivity import reweigh

NO_FIGURE = Figure(None)
SYMBOL_LENGTH = 2
COLUMNS_THAT_FIT = 8


@dataclass(frozen=True)
class Heading:
    column: Column
    count: int  # of the team that has the most; a cell shows its own only where that differs
    best: float | None

    @property
    def title(self) -> str:
        title = say(self.column.title)
        return f"{title} ({self.column.unit})" if self.column.unit else title

    @property
    def share_lines(self) -> list[str]:
        """Its part in the final, and who scores it. A key as short as `D2` is the equation's symbol for it."""
        column = self.column
        if not column.weight:
            return []
        symbol = column.key if len(column.key) <= SYMBOL_LENGTH else ""
        parts = [f"{symbol} × {column.weight:.3g}".strip(), say(SOURCES.get(column.source))]
        return list(filter(None, parts))


@dataclass(frozen=True)
class Cell:
    heading: Heading
    figure: Figure
    href: str = ""

    @property
    def text(self) -> str:
        return format_value(self.figure.value, self.heading.column)

    @property
    def interval(self) -> str:
        if self.figure.low is None:
            return ""
        low, high = (format_value(end, self.heading.column) for end in (self.figure.low, self.figure.high))
        return f"{low}, {high}" if low.startswith("-") else f"{low}–{high}"

    @property
    def is_best(self) -> bool:
        return self.figure.value is not None and self.figure.value == self.heading.best

    @property
    def own_count(self) -> int:
        return self.figure.count if self.figure.count != self.heading.count else 0


@dataclass(frozen=True)
class Line:
    standing: Standing
    href: str
    cells: list[Cell]
    rank: int | None = None
    rank_range: tuple[int, int] | None = None

    @property
    def team(self) -> str:
        return self.standing.team

    @property
    def status(self) -> str:
        return "" if self.standing.status == Team.Status.RANKED else str(Team.Status(self.standing.status).label)


@dataclass(frozen=True)
class Grid:
    title: str
    headings: list[Heading]
    lines: list[Line]
    rank_heading: str = ""  # empty where it shows no ranks
    is_published: bool = False  # other people's figures, of 2026

    @property
    def is_wide(self) -> bool:
        return len(self.headings) > COLUMNS_THAT_FIT

    @property
    def all_lower(self) -> bool:
        return all(heading.column.better == "lower" for heading in self.headings)

    @property
    def groups(self) -> list[tuple[str, int]]:
        """Headings that span columns, unless the title already says all that they would."""
        names = [say(heading.column.group) for heading in self.headings]
        spans = [(name, len(list(run))) for name, run in groupby(names)]
        return [] if set(names) <= {"", self.title} else spans


def leaderboard_grids(results: Results, scope: str, links: Links, *, parts: bool = False) -> list[Grid]:
    """The ranking first, where there is one, and then a table for each group of columns that are no part of it."""
    figures = {standing.team: standing.figures.get(scope, {}) for standing in results.standings}
    shown = [column for column in results.columns if (parts or column.headline) and _applies(column, figures)]
    groups: dict[str, list[Column]] = {}
    for column in shown:
        groups.setdefault("" if column.weight else say(column.group), []).append(column)

    grids = []
    for title, columns in groups.items():
        if columns[0].key == FINAL:
            grids.append(_ranking_grid(results, scope, columns, figures, links))
        else:
            grids.append(_grid(title, columns, results.standings, figures, links))
    return grids


def table_grid(table: Table, results: Results, scope: str, links: Links) -> Grid | None:
    figures = {team: scopes.get(scope, {}) for team, scopes in table.figures.items()}
    columns = [column for column in table.columns if _applies(column, figures)]
    standings = [standing for standing in results.standings if standing.team in figures]
    return _grid(say(table.title), columns, standings, figures, links) if columns else None


def _applies(column: Column, figures: Mapping[str, Mapping[str, Figure]]) -> bool:
    return any(column.key in own for own in figures.values())


def _ranking_grid(
    results: Results, scope: str, columns: list[Column], figures: Mapping[str, Mapping[str, Figure]], links: Links
) -> Grid:
    if scope == OVERALL:
        ranks = {standing.team: standing.rank for standing in results.standings}
        ranges = {s.team: s.rank_range for s in results.standings if s.rank_range and s.rank_range != (s.rank, s.rank)}
        standings, heading = results.standings, _("Rank")
    else:
        ranking = reweigh(results, {FINAL: 1}, scope)
        ranks, ranges, heading = dict(ranking.ranks) if ranking else {}, {}, _("Placing")
        finals = {each.team: each.figure(FINAL, scope).value for each in results.standings}
        standings = sorted(results.standings, key=lambda each: (finals[each.team] is None, -(finals[each.team] or 0)))
    grid = _grid("", columns, standings, figures, links)
    lines = [replace(line, rank=ranks.get(line.team), rank_range=ranges.get(line.team)) for line in grid.lines]
    return replace(grid, lines=lines, rank_heading=heading)


def _grid(
    title: str,
    columns: Sequence[Column],
    standings: Sequence[Standing],
    figures: Mapping[str, Mapping[str, Figure]],
    links: Links,
) -> Grid:
    headings = [_heading(column, [own.get(column.key, NO_FIGURE) for own in figures.values()]) for column in columns]
    lines = []
    for standing in standings:
        own = figures[standing.team]
        cells = [
            Cell(heading, own.get(heading.column.key, NO_FIGURE), links.figure(standing.team, heading.column))
            for heading in headings
        ]
        lines.append(Line(standing, links.team(standing.team), cells))
    return Grid(title, headings, lines)


def _heading(column: Column, figures: list[Figure]) -> Heading:
    values = {figure.value for figure in figures if figure.value is not None}
    choose = {"higher": max, "lower": min}.get(column.better)
    best = choose(values) if choose and len(values) > 1 else None
    return Heading(column, max((figure.count for figure in figures if figure.value is not None), default=0), best)
