"""The leaderboard of a protocol that is a side-by-side test: strengths, or MUSHRA's means."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from annotation.maths.methods import CMOS, MUSHRA, PREFERENCE, SCALES
from challenge.common.problems import InputError, Message
from challenge.protocol import Protocol
from scoring.aggregators.base import Aggregator, Component, TeamComponents
from scoring.aggregators.ranks import rank_standings, settle_differences
from scoring.aggregators.results import (
    FINAL,
    OVERALL,
    Column,
    Difference,
    Figure,
    Note,
    Outstanding,
    Results,
    Standing,
    Table,
)
from scoring.aggregators.side_by_side.explanations import (
    STRENGTH_UNITS,
    describe_doubts,
    describe_progress,
    why_no_strengths,
)
from scoring.aggregators.side_by_side.groups import ComparisonResults, measure_comparison
from scoring.aggregators.snapshot import Snapshot, Team
from scoring.maths.comparisons.figures import Preferences
from scoring.maths.comparisons.pairs import RANKED_DIGITS
from scoring.maths.rounding import round_half_up

PAIR_TITLES = {
    PREFERENCE: Message("Share of wins against each team"),
    CMOS: Message("CMOS against each team"),
    MUSHRA: Message("Lead over each team"),
}


@dataclass(frozen=True)
class Tally:
    found: ComparisonResults | None  # the same for all teams
    items: Counter[tuple[str, str]]  # those that the team was compared on, by scope and dimension
    faults: Counter[str]


class SideBySide(Aggregator):
    """With one question, its figure is the final. Several are shown beside each other, with no ranking."""

    tallies_apart = False
    detail_page = "side-by-side-official"

    def __init__(self, protocol: Protocol) -> None:
        super().__init__(protocol)
        assert protocol.side_by_side is not None
        self.method = protocol.side_by_side.method
        self.dimensions = protocol.dimensions_of(scored_by="side-by-side")
        self.keys = {each.key: FINAL if len(self.dimensions) == 1 else each.key for each in self.dimensions}

    @staticmethod
    def find_mistakes(protocol: Protocol) -> Iterator[tuple[str, Message]]:
        if protocol.side_by_side is None:
            yield "aggregator", Message("this needs the table [side_by_side]")

    def tally(self, snapshot: Snapshot, *, intervals: bool = True) -> dict[str, Tally]:
        official = next((each for each in snapshot.comparisons if each.official), None)
        met: dict[str, set[tuple[str, str, str]]] = defaultdict(set)
        for answer in official.answers if official else ():
            for team in answer.systems if answer.stands else ():
                met[team] |= {(scope, answer.dimension, answer.item) for scope in (OVERALL, answer.language)}
        faults: dict[str, Counter[str]] = defaultdict(Counter)
        for response in snapshot.responses:
            faults[response.team].update(response.faults[:1])
        found = measure_comparison(official) if official else None
        return {
            team.name: Tally(found, Counter(key[:2] for key in met[team.name]), faults[team.name])
            for team in snapshot.teams
        }

    def combine(self, snapshot: Snapshot, tallies: Mapping[str, Tally], *, intervals: bool = True) -> Results:
        present = {item.language for item in snapshot.items}
        languages = [code for code in self.protocol.languages if code in present]
        found = next((tally.found for tally in tallies.values()), None)
        standings = [self._standing(team, tallies[team.name]) for team in snapshot.teams]
        results = Results(languages, list(self._columns()), standings, notes=list(self._notes(found)))
        finals = {s.team: value for s in standings if (value := s.figure(FINAL).value) is not None}
        rank_standings(standings, {team: round(value, RANKED_DIGITS) for team, value in finals.items()})
        if found is None:
            return results
        if finals and (figures := found.figures(self.dimensions[0].key)):
            tested = [
                Difference(**vars(each)) for each in figures.contrasts if finals.keys() >= {each.first, each.second}
            ]
            results.differences = settle_differences(standings, tested)
        teams = [standing.team for standing in standings]
        results.tables = [table for key in self.keys if (table := self._pairs(found, key, teams))]
        return results

    def components(self) -> list[Component]:
        raise InputError("A side-by-side test has no components. Give its answers to “humdial preferences”.")

    def score_components(self, teams: list[TeamComponents]) -> Results:
        raise InputError("A side-by-side test has no components. Give its answers to “humdial preferences”.")

    def _columns(self) -> Iterator[Column]:
        is_mean = self.method == MUSHRA
        for each in self.dimensions:
            key, measure = self.keys[each.key], Message("Mean") if is_mean else Message("Strength")
            title, group = (measure, "") if key == FINAL else (each.title, measure)
            scale = SCALES[MUSHRA] if is_mean else None
            yield Column(key, title, 1 if is_mean else 2, scale=scale, group=group, source="raters")

    def _standing(self, team: Team, tally: Tally) -> Standing:
        standing = Standing(team.name, team.status, penalties=dict(tally.faults))
        for group in tally.found.groups if tally.found else ():
            own = next((each for each in group.figures.systems if each.system == team.name), None)
            if own and group.dimension in self.keys:
                figure = Figure(own.value, tally.items[group.language, group.dimension], own.low, own.high, own.answers)
                standing.figures.setdefault(group.language, {})[self.keys[group.dimension]] = figure
        for key in self.keys.values():
            standing.figures.setdefault(OVERALL, {}).setdefault(key, Figure(None))
        owed = tally.found.comparison.owed if tally.found else []
        standing.outstanding = [
            Outstanding(o.language, o.dimension, "raters", o.count) for o in owed if o.team == team.name
        ]
        if (value := standing.figure(FINAL).value) is not None:
            standing.final = float(round_half_up(value, next(self._columns()).decimals))
        elif len(self.dimensions) == 1:
            standing.withheld = self._why_withheld(team.name, tally)
        return standing

    def _why_withheld(self, team: str, tally: Tally) -> Message:
        if tally.found is None or team not in tally.found.comparison.teams:
            return Message("It is in no trial. A test needs two teams, and takes no more once it has been opened.")
        key = self.dimensions[0].key
        if tally.items[OVERALL, key] and (figures := tally.found.figures(key)):
            return why_no_strengths(figures)
        return Message("Nobody has answered a trial of this team yet.")

    def _notes(self, found: ComparisonResults | None) -> Iterator[Note]:
        if self.method != MUSHRA:
            yield Note(STRENGTH_UNITS[self.method])
        if found:
            yield from describe_progress(found)
            if len(self.dimensions) == 1 and (figures := found.figures(self.dimensions[0].key)):
                yield from describe_doubts(figures)

    def _pairs(self, found: ComparisonResults, dimension: str, teams: list[str]) -> Table | None:
        figures: dict[str, dict[str, dict[str, Figure]]] = defaultdict(lambda: defaultdict(dict))
        for group in found.groups:
            for team, other, figure in self._both_ways(group.figures) if group.dimension == dimension else ():
                figures[team][group.language][f"{dimension} against {other}"] = figure
        if not figures:
            return None
        decimals, unit = {PREFERENCE: (1, "%"), CMOS: (2, ""), MUSHRA: (1, "")}[self.method]
        columns = [
            Column(f"{dimension} against {team}", team, decimals, unit, better="neither", source="raters")
            for team in teams
            if team in figures
        ]
        by_team = {team: dict(scopes) for team, scopes in figures.items()}
        question = self.protocol.dimension(dimension).title
        return Table(f"{dimension} pairs", PAIR_TITLES[self.method], columns, by_team, description=question)

    def _both_ways(self, figures: Preferences) -> Iterator[tuple[str, str, Figure]]:
        whole = 100 if self.method == PREFERENCE else 0
        for pair in figures.pairs:
            value = pair.value * (whole or 1)
            low, high = (None if end is None else end * (whole or 1) for end in (pair.low, pair.high))
            yield pair.first, pair.second, Figure(value, low=low, high=high, ratings=pair.answers)
            low, high = (None if end is None else whole - end for end in (high, low))
            yield pair.second, pair.first, Figure(whole - value, low=low, high=high, ratings=pair.answers)
