"""Equation 1 in general: in each language a weighted sum of means, and over the languages their mean."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import chain, combinations, pairwise
from operator import methodcaller

import numpy as np

from challenge.common.problems import InputError, Message
from challenge.protocol import Protocol
from scoring.aggregators.base import Component, Corrections, RaterEffects, RatingsLast, TeamComponents
from scoring.aggregators.means import options
from scoring.aggregators.means.evidence import ItemIndex, Scores, add_ratings, lay_out_scores
from scoring.aggregators.means.measures import Measure, breakdown_measures, final_column, leaderboard_measures
from scoring.aggregators.means.raters import measure_rater_effects
from scoring.aggregators.means.tallies import Tallier, Tally, add_up, average
from scoring.aggregators.ranks import rank_standings, settle_differences
from scoring.aggregators.results import (
    FINAL,
    OVERALL,
    Column,
    Difference,
    Figure,
    LazyItemValues,
    Note,
    Outstanding,
    Results,
    Standing,
    Table,
)
from scoring.aggregators.snapshot import ELIMINATED, Snapshot, Team, Verdict
from scoring.aggregators.team_ratings import TeamRatings, rated_keys, ratings_by_team
from scoring.aggregators.transcripts import same_words_notes, teams_with_same_words
from scoring.maths.intervals import LEAST_FREEDOM, Estimate, Interval
from scoring.maths.pairs import subtract_pairs
from scoring.maths.planning import Precision, measure_precision
from scoring.maths.rounding import exactly, round_half_up

LISTED_ITEMS = 5

ColumnTallies = dict[str, dict[str, Tally]]  # by column key, then by scope


@dataclass(frozen=True)
class Unrated:
    """All that is known of one team before its ratings."""

    team: Team
    faults: dict[str, int]
    scores: dict[str, Scores]  # by dimension
    languages: list[str]
    breakdowns: list[list[Measure]]
    tallies: ColumnTallies  # of the columns that no rating enters
    has_same_words: bool


@dataclass(frozen=True)
class TeamTally:
    """All that can be worked out for one team before it is set beside the others."""

    standing: Standing  # with no rank yet
    final: Estimate | None
    raters: list[str]  # in the order in which `final` numbers them
    scores: list[Scores]  # for each dimension
    breakdowns: list[dict[str, dict[str, Figure]]]  # for each breakdown, by scope, then by column key
    estimates: dict[tuple[str, str], Estimate]  # behind every figure, by column key and scope
    has_same_words: bool

    def estimate(self, key: str, scope: str) -> Estimate | None:
        return self.estimates.get((key, scope))


class WeightedMeans(RatingsLast):
    Options = options.Options
    find_mistakes = staticmethod(options.find_mistakes)

    def __init__(self, protocol: Protocol) -> None:
        super().__init__(protocol)
        self.options = options.Options.model_validate(protocol.scoring)
        self.measures = leaderboard_measures(protocol, self.options)
        self.weighted = [measure.column for measure in self.measures if measure.column.weight]
        self.final = final_column(protocol, self.measures)
        self.columns = [column for column in [self.final, *(measure.column for measure in self.measures)] if column]

    def tally_unrated(self, snapshot: Snapshot) -> dict[str, Unrated]:
        languages, rated = self._languages(snapshot), set(rated_keys(self.protocol))
        breakdowns = [breakdown_measures(self.protocol, each, snapshot.items) for each in self.options.breakdowns]
        measures = [each for each in chain(self.measures, *breakdowns) if rated.isdisjoint(each.column.dimensions)]
        scores = lay_out_scores(ItemIndex(self.protocol, snapshot.items), snapshot)
        faults: dict[str, Counter[str]] = defaultdict(Counter)
        for response in snapshot.responses:
            if response.faults:
                faults[response.team].update(response.faults)
        unrated, alike = {}, teams_with_same_words(snapshot)
        for team in snapshot.teams:
            tallier, penalties = (
                Tallier(scores[team.name], languages, intervals=True),
                sorted(faults[team.name].items()),
            )
            tallies = {measure.column.key: tallier.tally(measure) for measure in measures}
            unrated[team.name] = Unrated(
                team, dict(penalties), scores[team.name], languages, breakdowns, tallies, team.name in alike
            )
        return unrated

    def add_ratings(self, unrated: Unrated, ratings: TeamRatings, *, intervals: bool = True) -> TeamTally:
        by_dimension = add_ratings(unrated.scores, ratings)
        tallier = Tallier(by_dimension, unrated.languages, intervals=intervals)

        def tally(measure: Measure) -> dict[str, Tally]:
            if (kept := unrated.tallies.get(measure.column.key)) is None:
                return tallier.tally(measure)
            return kept if intervals else {scope: each.without_errors() for scope, each in kept.items()}

        own = {measure.column.key: tally(measure) for measure in self.measures}
        breakdowns = [[(measure.column, tally(measure)) for measure in measures] for measures in unrated.breakdowns]
        scores = [by_dimension[dimension.key] for dimension in self.protocol.dimensions]
        standing = Standing(unrated.team.name, unrated.team.status, penalties=unrated.faults)
        if standing.status != ELIMINATED:  # Nothing more is owed to a team that was not shortlisted.
            standing.outstanding = list(_outstanding(scores))
        final = self._settle(standing, own, unrated.languages)
        estimates = _estimates_of({column.key: scopes for column, scopes in chain(*breakdowns)} | own)
        figures = list(map(_figures_by_scope, breakdowns))
        return TeamTally(standing, final, ratings.raters, scores, figures, estimates, unrated.has_same_words)

    def combine(self, snapshot: Snapshot, tallies: Mapping[str, TeamTally], *, intervals: bool = True) -> Results:
        tallies = {team.name: tallies[team.name] for team in snapshot.teams}
        standings = [replace(tally.standing) for tally in tallies.values()]  # Ranking must not change the tallies.
        finals = _rank(standings, _on_one_panel(tallies, lambda tally: tally.final))
        results = Results(self._languages(snapshot), self.columns, standings)
        scores = [each for tally in tallies.values() for each in tally.scores]
        results.items = LazyItemValues(lambda: [value for each in scores for value in each.item_values])
        for place, breakdown in enumerate(self.options.breakdowns):
            columns = [measure.column for measure in breakdown_measures(self.protocol, breakdown, snapshot.items)]
            figures = {team: tally.breakdowns[place] for team, tally in tallies.items()}
            axis = breakdown.axis or breakdown.tag
            results.tables.append(Table(breakdown.key, breakdown.title, columns, figures, breakdown.plot, axis=axis))
        results.notes = list(self._notes(snapshot, results, tallies))
        if intervals:
            results.method = {"intervals": "95%, clustered by rater and by item", "pairs": "t-tests, Holm's correction"}
            results.differences = settle_differences(standings, _compare(finals))
            results.precision = self._precision(finals, tallies, panels=len(results.languages))
        return results

    def pair(
        self,
        snapshot: Snapshot,
        tallies: Mapping[str, TeamTally],
        teams: tuple[str, str],
        keys: Sequence[str],
        scope: str,
    ) -> dict[str, Difference]:
        differences = {}
        for key in keys:
            found = _on_one_panel({team: tallies[team] for team in teams}, methodcaller("estimate", key, scope))
            for difference in _compare({team: estimate for team, estimate in found.items() if estimate}):
                differences[key] = difference
        return differences

    def rater_effects(self, snapshot: Snapshot, results: Results) -> RaterEffects | None:
        index, ratings = ItemIndex(self.protocol, snapshot.items), ratings_by_team(self.protocol, snapshot)
        unrated = lay_out_scores(index, replace(snapshot, verdicts=[], measurements=[]))
        teams = {team: (add_ratings(scores, ratings[team]), ratings[team].raters) for team, scores in unrated.items()}
        panel = list(dict.fromkeys(rating.rater for rating in snapshot.counted_ratings()))
        return measure_rater_effects(index, teams, panel, results)

    def aggregate_corrected(self, snapshot: Snapshot, corrections: Corrections) -> Results | None:
        keys = {key for scores in corrections.values() for key in scores}
        means = [measure.column for measure in self.measures if measure.share_of is None and not measure.column.tags]
        if not (columns := [column for column in means if keys.intersection(column.dimensions)]):
            return None
        numeric = {dimension.key for dimension in self.protocol.dimensions if not dimension.is_labels}
        verdicts = [
            Verdict(*reply, {key: value for key, value in scores.items() if key in numeric})
            for reply, scores in corrections.items()
        ]
        results = self.aggregate(replace(snapshot, verdicts=snapshot.verdicts + verdicts))
        return replace(results, columns=[self.final, *columns] if self.final else columns)

    def components(self) -> list[Component]:
        if not self.final:
            raise InputError("The protocol “%(name)s” defines no final score.", name=self.protocol.name)
        components = {}
        for column in self.weighted:
            for dimension in map(self.protocol.dimension, column.dimensions):
                aliases = [*dimension.aliases, *dimension.title.root.values()]
                if len(column.dimensions) == 1:
                    aliases.append(column.key)
                ends = min(dimension.values, default=None), max(dimension.values, default=None)
                components[dimension.key] = Component(dimension.key, tuple(aliases), *ends)
        return list(components.values())

    def score_components(self, teams: list[TeamComponents]) -> Results:
        given = {component.key for component in self.components()}
        languages = list(self.protocol.languages)
        columns = [column for column in self.columns if column.weight or column.key in {FINAL, *given}]
        tallies: dict[str, ColumnTallies] = defaultdict(dict)
        for team in teams:
            for column in columns[1:]:
                scopes = {}
                for language in languages:
                    values = [team.values.get(language, {}).get(key) for key in column.dimensions]
                    scopes[language] = average([Tally.given(None if v is None else Fraction(v)) for v in values])
                tallies[team.team][column.key] = {**scopes, OVERALL: average(list(scopes.values()))}
        standings = [Standing(team.team, team.status) for team in teams]
        _rank(standings, {each.team: self._settle(each, tallies[each.team], languages) for each in standings})
        return Results(languages, columns, standings)

    def _languages(self, snapshot: Snapshot) -> list[str]:
        present = {item.language for item in snapshot.items}
        return [language for language in self.protocol.languages if language in present or not present]

    def _settle(self, standing: Standing, own: ColumnTallies, languages: list[str]) -> Estimate | None:
        """Fill in the figures and the final. Returns the unrounded final, unless it is withheld."""
        final = None
        if self.final and standing.status == ELIMINATED:
            standing.withheld = Message("Not shortlisted, so it has judged scores only.")
        elif self.final:
            own[FINAL] = self._weigh(own, languages)
            if final := own[FINAL][OVERALL].estimate:
                standing.final = float(round_half_up(final.value, self.protocol.decimals))
            else:
                standing.withheld = self._explain_withholding(own, languages)
        columns = {column.key: column for column in self.columns}
        standing.figures = {scope: {} for scope in [OVERALL, *languages]}
        for key, scopes in own.items():
            for scope, tally in scopes.items():
                standing.figures[scope][key] = tally.figure(columns[key])
        return final

    def _weigh(self, own: ColumnTallies, languages: list[str]) -> dict[str, Tally]:
        # Weights such as 0.333333 three times stand for thirds.
        total = sum(exactly(column.weight) for column in self.weighted)
        by_language = {
            language: add_up([(exactly(column.weight) / total, own[column.key][language]) for column in self.weighted])
            for language in languages
        }
        return {**by_language, OVERALL: average(list(by_language.values()))}

    def _explain_withholding(self, own: ColumnTallies, languages: list[str]) -> Message:
        lacking = {c.key: [code for code in languages if not own[c.key][code].estimate] for c in self.weighted}
        names = [f"{key} ({', '.join(codes)})" for key, codes in lacking.items() if codes]
        return Message("These components have no scores yet: %(components)s.", components=", ".join(names))

    def _notes(self, snapshot: Snapshot, results: Results, tallies: Mapping[str, TeamTally]) -> Iterator[Note]:
        if absent := [language for language in self.protocol.languages if language not in results.languages]:
            message = Message(
                "The test set has no items in: %(codes)s. The scores leave these languages out.",
                codes=", ".join(absent),
            )
            yield Note(message, warning=True)
        yield from same_words_notes(team for team, tally in tallies.items() if tally.has_same_words)
        if snapshot.left_out:
            listed = ", ".join(sorted(snapshot.left_out)[:LISTED_ITEMS])
            message = Message(
                "Items left out for every team: %(count)s (%(items)s).",
                count=len(snapshot.left_out),
                items=f"{listed}, …" if len(snapshot.left_out) > LISTED_ITEMS else listed,
            )
            yield Note(message)
        excluded = {team: _count_items(each.excluded for each in tally.scores) for team, tally in tallies.items()}
        if counts := sorted((team, count) for team, count in excluded.items() if count):
            message = Message(
                "Clips that the organizers excluded, by team: %(counts)s. These teams' rated scores are of their "
                "other clips only.",
                counts=", ".join(f"{team} ({count})" for team, count in counts),
            )
            yield Note(message, warning=True)

    def _precision(
        self, finals: dict[str, Estimate], tallies: Mapping[str, TeamTally], panels: int
    ) -> Precision | None:
        """From the pairs that are neighbours in the ranking."""
        gaps = [first - second for first, second in pairwise(finals.values())]
        if not (errors := [gap.errors for gap in gaps if gap.errors and gap.errors.is_testable()]):
            return None
        counts = [
            [each.ratings_by_item for each in tally.scores if each.dimension.scored_by == "raters"]
            for tally in tallies.values()
        ]
        values = sum(int(np.count_nonzero(each)) for each in chain(*counts))
        per_clip = sum(int(each.sum()) for each in chain(*counts)) / values if values else 0
        return measure_precision(errors, sum(map(_count_items, counts)), per_clip, panels)


def _count_items(by_dimension: Iterable[np.ndarray]) -> int:
    """How many items are marked on any dimension."""
    return int(np.count_nonzero(sum(by_dimension)))


def _figures_by_scope(columns: list[tuple[Column, dict[str, Tally]]]) -> dict[str, dict[str, Figure]]:
    figures: dict[str, dict[str, Figure]] = {}
    for column, scopes in columns:
        for scope, tally in scopes.items():
            figures.setdefault(scope, {})[column.key] = tally.figure(column)
    return figures


def _estimates_of(own: ColumnTallies) -> dict[tuple[str, str], Estimate]:
    tallies = ((key, scope, tally) for key, scopes in own.items() for scope, tally in scopes.items())
    return {(key, scope): tally.estimate for key, scope, tally in tallies if tally.estimate}


def _on_one_panel(
    tallies: Mapping[str, TeamTally], pick: Callable[[TeamTally], Estimate | None]
) -> dict[str, Estimate | None]:
    """Each team numbers its own raters. To compare two estimates, a rater must have the same number in both."""
    panel: dict[str, int] = {}
    estimates = {}
    for team, tally in tallies.items():
        estimates[team] = estimate = pick(tally)
        if estimate and estimate.errors:
            numbers = np.array([panel.setdefault(rater, len(panel)) for rater in tally.raters], dtype=np.int64)
            estimates[team] = Estimate(estimate.value, estimate.errors.renumber_raters(numbers))
    return estimates


def _rank(standings: list[Standing], finals: Mapping[str, Estimate | None]) -> dict[str, Estimate]:
    """Ranks and sorts the standings. Returns the finals that are not withheld, best first."""
    rank_standings(standings, {team: final.value for team, final in finals.items() if final})
    return {standing.team: final for standing in standings if (final := finals[standing.team])}


def _compare(finals: dict[str, Estimate]) -> list[Difference]:
    """Every pair."""
    known = {team: final.errors for team, final in finals.items() if final.errors}
    errors = {}
    if len(known) > 1:
        columns = (each.tolist() for each in subtract_pairs(list(known.values())))
        errors = dict(zip(combinations(known, 2), zip(*columns, strict=True), strict=True))
    differences = []
    for first, second in combinations(finals, 2):
        gap = float(finals[first].value - finals[second].value)
        error, freedom = errors.get((first, second), (0, 0))
        if freedom >= LEAST_FREEDOM:
            interval = Interval(gap, error, freedom)
            differences.append(Difference(first, second, gap, *interval.bounds, interval.p_value))
        else:
            differences.append(Difference(first, second, gap))
    return differences


def _outstanding(scores: list[Scores]) -> Iterator[Outstanding]:
    for each in scores:
        for language, items in each.index.languages.items():
            if count := int(np.count_nonzero(each.outstanding & items)):
                yield Outstanding(language, each.dimension.key, each.dimension.scored_by, count)
