"""Means of one team's scores, with the items behind them."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from scoring.aggregators.means.evidence import Evidence, Mask
from scoring.aggregators.means.measures import Measure
from scoring.aggregators.results import OVERALL, Column, Figure
from scoring.maths.intervals import NO_RATER, Estimate, estimate_mean, weighted_sum


@dataclass(frozen=True)
class Tally:
    estimate: Estimate | None
    counted: Mask
    penalised: Mask
    outstanding: Mask
    excluded: Mask
    ratings: int = 0

    @classmethod
    def given(cls, value: Fraction | None) -> "Tally":
        """A value that was worked out elsewhere, so that its items are unknown."""
        unknown = np.zeros(0, dtype=bool)
        return cls(None if value is None else Estimate(value), unknown, unknown, unknown, unknown)

    def figure(self, column: Column) -> Figure:
        low = high = None
        if self.estimate and (interval := self.estimate.interval()):
            low, high = interval.bounds
            if column.scale:
                low, high = max(low, float(column.scale[0])), min(high, float(column.scale[1]))
        return Figure(
            value=float(self.estimate.value) if self.estimate else None,
            count=int(self.counted.sum()),
            low=low,
            high=high,
            ratings=self.ratings,
            penalised=int(self.penalised.sum()),
            outstanding=int(self.outstanding.sum()),
            excluded=int(self.excluded.sum()),
        )


def add_up(terms: Sequence[tuple[Fraction, Tally]]) -> Tally:
    """A weighted sum, which has no value unless every term has one."""
    estimates = [(weight, tally.estimate) for weight, tally in terms if tally.estimate]
    return Tally(
        estimate=weighted_sum(estimates) if len(estimates) == len(terms) else None,
        counted=np.logical_or.reduce([tally.counted for _, tally in terms]),
        penalised=np.logical_or.reduce([tally.penalised for _, tally in terms]),
        outstanding=np.logical_or.reduce([tally.outstanding for _, tally in terms]),
        excluded=np.logical_or.reduce([tally.excluded for _, tally in terms]),
        ratings=sum(tally.ratings for _, tally in terms),
    )


def average(tallies: Sequence[Tally], factor: int = 1) -> Tally:
    return add_up([(Fraction(factor, len(tallies)), tally) for tally in tallies])


def tally_measure(
    evidence: Evidence, measure: Measure, teams: Sequence[str], languages: Sequence[str], *, intervals: bool
) -> dict[str, dict[str, Tally]]:
    """By team and scope. A scope in which the test set has no items for it is absent, unless the final needs it."""
    tallies: dict[str, dict[str, Tally]] = {team: {} for team in teams}
    for language in [*languages, None] if measure.pooled else languages:
        chosen = {key: evidence.select(measure.column, key, language) for key in measure.column.dimensions}
        if measure.column.weight or any(items.any() for items in chosen.values()):
            for team in teams:
                parts = [_tally(evidence, measure, team, key, items, intervals) for key, items in chosen.items()]
                tallies[team][language or OVERALL] = average(parts, measure.factor)
    for scopes in tallies.values():
        if scopes and not measure.pooled:
            scopes[OVERALL] = average(list(scopes.values()))
    return tallies


def _tally(evidence: Evidence, measure: Measure, team: str, key: str, chosen: Mask, intervals: bool) -> Tally:
    dimension = evidence.protocol.dimension(key)
    scores = evidence.scores[team, key]
    rows = chosen[scores.items]
    values, items, raters = scores.values[rows], scores.items[rows], scores.raters[rows]
    if measure.share_of is not None:
        wanted = dimension.values.index(measure.share_of) if dimension.is_labels else measure.share_of
        values = (values == wanted).astype(np.float64)

    # Several ratings of a clip are one opinion of it. Several values from a scorer are separate events.
    by_item = dimension.scored_by == "raters"
    outstanding, excluded = scores.outstanding & chosen, scores.excluded & chosen
    # Penalties are known from the import on. Until something else is scored, their mean is not the team's.
    only_penalties = (outstanding | excluded).any() and scores.penalised[items].all()
    estimate = None
    if len(values) and not only_penalties:
        clusters = evidence.dialogues[items]
        estimate = estimate_mean(values, items, raters, by_item=by_item, clusters=clusters, errors=intervals)
    counted = np.zeros_like(chosen)
    counted[items] = True
    ratings = int(np.count_nonzero(raters != NO_RATER))
    return Tally(estimate, counted, scores.penalised & chosen, outstanding, excluded, ratings)
