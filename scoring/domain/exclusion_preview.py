"""What excluding a rater, or restoring one, would do to the scores and ranks."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from annotation.models import Rater
from challenge.models import Challenge
from challenge.storage.consistency import read_challenge
from scoring.aggregators.base import RatingsLast, aggregate, load_aggregator
from scoring.aggregators.results import FINAL, OVERALL, Column, Results, Standing
from scoring.domain.evidence import gather_snapshot, rater_names
from scoring.domain.rating_columns import read_ratings
from scoring.domain.result_formats import format_value
from scoring.domain.results_cache import current_tallies


@dataclass(frozen=True)
class Change:
    """A value is None where it could not be computed, such as a final that would be withheld."""

    before: float | None
    after: float | None
    column: Column

    @property
    def texts(self) -> tuple[str, str]:
        """Both values as the leaderboard writes them."""
        return format_value(self.before, self.column), format_value(self.after, self.column)

    @property
    def difference(self) -> float | None:
        return None if self.before is None or self.after is None else self.after - self.before


@dataclass(frozen=True)
class TeamChange:
    team: str
    changes: list[Change]  # One for each of the preview's columns.
    rank_before: int | None
    rank_after: int | None


@dataclass(frozen=True)
class Preview:
    """`only_rated_by_them` counts the scores, by clip and dimension, that nobody else has given."""

    columns: list[Column]
    teams: list[TeamChange]
    ratings: int
    only_rated_by_them: int

    @property
    def ranks_move(self) -> bool:
        return any(team.rank_before != team.rank_after for team in self.teams)


def preview_change(rater: Rater) -> Preview:
    """The scores now, and with the rater excluded; or restored, if they are excluded now. Nothing is changed."""
    with read_challenge(rater.challenge) as challenge:
        aggregator = load_aggregator(challenge.protocol)
        if isinstance(aggregator, RatingsLast):
            before, after, ratings, only_theirs = _score_from_tallies(aggregator, challenge, rater)
        else:
            before, after, ratings, only_theirs = _score_from_snapshot(challenge, rater)
    if rater.state == Rater.State.EXCLUDED:
        before, after = after, before
    columns = [column for column in before.columns if column.key == FINAL or column.source == "raters"]
    teams = [_compare(standing, after, columns, rater.language) for standing in before.standings]
    return Preview(columns, teams, ratings, only_theirs)


class _Scored(NamedTuple):
    with_them: Results
    without: Results
    ratings: int
    only_rated_by_them: int


def _score_from_tallies(aggregator: RatingsLast, challenge: Challenge, rater: Rater) -> _Scored:
    tallies = current_tallies(challenge)
    teams = {key: each.team for key, each in tallies.by_team.items() if each.team}
    field = replace(tallies.testset, teams=list(teams.values()))
    read = read_ratings(challenge, {key: team.name for key, team in teams.items()}, field.items)
    now = {team.name: tallies.by_team[key].tally for key, team in teams.items()}
    ratings = read.without(read.excluded_raters ^ {rater.pk})
    changed = {
        team.name: aggregator.add_ratings(tallies.by_team[key].unrated, ratings[team.name], intervals=False)
        for key, team in teams.items()
    }
    both = [changed, now] if rater.pk in read.excluded_raters else [now, changed]
    with_them, without = (aggregator.combine(field, each, intervals=False) for each in both)

    columns = read.columns
    cells = (columns.dimensions * len(teams) + columns.teams) * len(field.items) + columns.items
    theirs, others = np.unique(cells[read.are_by({rater.pk})]), cells[~read.are_by(read.excluded_raters | {rater.pk})]
    return _Scored(with_them, without, len(theirs), int(np.count_nonzero(~np.isin(theirs, others))))


def _score_from_snapshot(challenge: Challenge, rater: Rater) -> _Scored:
    name, with_them = rater_names(challenge)[rater.pk], gather_snapshot(challenge, restored=rater)
    without = replace(with_them, ratings=[rating for rating in with_them.ratings if rating.rater != name])
    without.comparisons = [
        replace(test, answers=[each for each in test.answers if each.rater != name]) for test in with_them.comparisons
    ]
    given = [(each.rater, (each.item, each.dimension, each.team)) for each in with_them.ratings]
    for test in with_them.comparisons:
        given += [(each.rater, (each.item, each.dimension, str(sorted(each.systems)))) for each in test.answers]
    theirs, others = {what for who, what in given if who == name}, {what for who, what in given if who != name}
    before, after = (aggregate(challenge.protocol, snapshot, intervals=False) for snapshot in (with_them, without))
    return _Scored(before, after, len(theirs), len(theirs - others))


def _compare(old: Standing, after: Results, columns: list[Column], language: str) -> TeamChange:
    """The final is the overall one. The rated dimensions are those of the rater's language."""
    new = after.standing(old.team) or old
    changes = []
    for column in columns:
        scope = OVERALL if column.key == FINAL else language
        changes.append(Change(old.figure(column.key, scope).value, new.figure(column.key, scope).value, column))
    return TeamChange(old.team, changes, old.rank, new.rank)
