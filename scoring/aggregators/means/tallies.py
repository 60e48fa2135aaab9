"""Means of one team's scores, with the items behind them."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce

import numpy as np

from scoring.aggregators.means.evidence import Mask, Scores, selection_of
from scoring.aggregators.means.measures import Measure
from scoring.aggregators.results import OVERALL, Column, Figure
from scoring.maths.intervals import NO_RATER, Estimate, estimate_mean, weighted_sum


@dataclass(frozen=True)
class Tally:
    estimate: Estimate | None
    masks: Mask  # four rows, with an entry for each item: counted, penalised, outstanding and excluded
    ratings: int = 0

    @classmethod
    def given(cls, value: Fraction | None) -> "Tally":
        """A value that was worked out elsewhere, so that its items are unknown."""
        return cls(None if value is None else Estimate(value), np.zeros((4, 0), dtype=bool))

    def without_errors(self) -> "Tally":
        return Tally(self.estimate and Estimate(self.estimate.value), self.masks, self.ratings)

    def figure(self, column: Column) -> Figure:
        low = high = None
        if self.estimate and (interval := self.estimate.interval()):
            low, high = interval.bounds
            if column.scale:
                low, high = max(low, float(column.scale[0])), min(high, float(column.scale[1]))
        value = float(self.estimate.value) if self.estimate else None
        count, penalised, outstanding, excluded = (int(np.count_nonzero(mask)) for mask in self.masks)
        return Figure(value, count, low, high, self.ratings, penalised, outstanding, excluded)


def add_up(terms: Sequence[tuple[Fraction, Tally]]) -> Tally:
    """A weighted sum, which has no value unless every term has one."""
    if len(terms) == 1 and terms[0][0] == 1:
        return terms[0][1]
    estimates = [(weight, tally.estimate) for weight, tally in terms if tally.estimate]
    return Tally(
        estimate=weighted_sum(estimates) if len(estimates) == len(terms) else None,
        masks=reduce(np.logical_or, [tally.masks for _, tally in terms]),
        ratings=sum(tally.ratings for _, tally in terms),
    )


def average(tallies: Sequence[Tally], factor: int = 1) -> Tally:
    return add_up([(Fraction(factor, len(tallies)), tally) for tally in tallies])


class Tallier:
    """Tallies one team's scores. Several columns may take the same ones, and each mean is worked out once."""

    def __init__(self, scores: Mapping[str, Scores], languages: Sequence[str], *, intervals: bool) -> None:
        self.scores, self.languages, self.intervals = scores, languages, intervals
        self._means: dict[Hashable, Tally] = {}

    def tally(self, measure: Measure) -> dict[str, Tally]:
        """By scope. A scope in which the test set has no items for it is absent, unless the final needs it."""
        column, scopes = measure.column, {}
        for language in [*self.languages, None] if measure.pooled else self.languages:
            chosen = {key: self.scores[key].index.select(column, key, language) for key in column.dimensions}
            if column.weight or any(items.any() for items in chosen.values()):
                parts = [self._mean(measure, key, language, items) for key, items in chosen.items()]
                scopes[language or OVERALL] = average(parts, measure.factor)
        if scopes and not measure.pooled:
            scopes[OVERALL] = average(list(scopes.values()))
        return scopes

    def _mean(self, measure: Measure, key: str, language: str | None, chosen: Mask) -> Tally:
        name = selection_of(measure.column, key, language), measure.share_of
        if name not in self._means:
            self._means[name] = _tally(self.scores[key], measure, chosen, self.intervals)
        return self._means[name]


def _tally(scores: Scores, measure: Measure, chosen: Mask, intervals: bool) -> Tally:
    dimension, rows = scores.dimension, np.flatnonzero(chosen[scores.items])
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
        clusters = scores.index.dialogues[items]
        estimate = estimate_mean(values, items, raters, by_item=by_item, clusters=clusters, errors=intervals)
    counted = np.zeros(len(chosen), dtype=bool)
    counted[items] = True
    ratings = int(np.count_nonzero(raters != NO_RATER))
    return Tally(estimate, np.array([counted, scores.penalised & chosen, outstanding, excluded]), ratings)
