"""Intervals for means of scores that share raters and items, and for weighted sums and differences of such means.

An `Estimate` keeps what each item, rater and rater-item cell adds to its error. Those parts are linear, so estimates
can be weighted, added and subtracted first, and the variance taken last. docs/statistics.md has the formulas.
"""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache, reduce

import numpy as np
from numpy.typing import NDArray

Ids = NDArray[np.int64]
Floats = NDArray[np.float64]

NO_RATER = -1  # a judge's score, a measurement or a penalty
CONFIDENCE = 0.95
LEAST_FREEDOM = 0.5  # below this one rater gave nearly every score, and t quantiles run into the hundreds and beyond
MOST_COUNTERS = 100_000  # up to this id, a counter for each is quicker than sorting


@dataclass(frozen=True)
class Totals:
    """A sum for each of some groups."""

    groups: Ids
    sums: Floats

    @classmethod
    def of(cls, groups: Ids, values: Floats) -> "Totals":
        if not len(groups):
            return cls(groups, values)
        if groups.max() > MOST_COUNTERS:
            order = np.argsort(groups, kind="stable")  # It is quick on groups that come in sorted runs.
            groups = groups[order]
            is_new = np.concatenate([[True], groups[1:] != groups[:-1]])
            return cls(groups[is_new], np.bincount(np.cumsum(is_new) - 1, values[order]).astype(np.float64, copy=False))
        (present,) = (np.bincount(groups) > 0).nonzero()
        return cls(present, np.bincount(groups, values)[present].astype(np.float64, copy=False))

    @classmethod
    def weighted(cls, terms: Sequence[tuple[float, "Totals"]]) -> "Totals":
        filled = [term for term in terms if len(term[1].groups)]
        if not filled:
            return terms[0][1]
        terms, first = filled, filled[0][1]
        if all(totals.groups.tobytes() == first.groups.tobytes() for _, totals in terms[1:]):
            return cls(first.groups, reduce(np.add, [weight * totals.sums for weight, totals in terms]))
        groups = np.concatenate([totals.groups for _, totals in terms])
        return cls.of(groups, np.concatenate([weight * totals.sums for weight, totals in terms]))

    def clustered_variance(self) -> float:
        count = len(self.sums)
        return count / (count - 1) * float(self.sums @ self.sums) if count > 1 else 0.0

    def jackknife_variance(self) -> float:
        count = len(self.sums)
        return (count - 1) * float(self.sums.var()) if count > 1 else 0.0


@dataclass(frozen=True)
class Errors:
    by_item: Totals
    by_rater: Totals
    by_cell: Totals
    workloads: Totals  # ratings by rater

    def variance(self) -> float:
        rater = self.by_rater.jackknife_variance()
        item = self.by_item.clustered_variance()
        return max(rater + item - self.by_cell.clustered_variance(), rater, item)

    def renumber_raters(self, numbers: Ids) -> "Errors":
        """The same errors, with rater `n` called `numbers[n]`."""
        raters, items = np.divmod(self.by_cell.groups, 1 << 32)
        return Errors(
            self.by_item,
            Totals(numbers[self.by_rater.groups], self.by_rater.sums),
            Totals((numbers[raters] << 32) + items, self.by_cell.sums),
            Totals(numbers[self.workloads.groups], self.workloads.sums),
        )

    def effective_raters(self) -> float:
        """How many raters with even workloads these are worth."""
        ratings = self.workloads.sums
        return float(ratings.sum() ** 2 / (ratings @ ratings)) if len(ratings) else 0.0

    def degrees_of_freedom(self) -> float:
        most = len(self.by_item.sums) - 1
        return min(self.effective_raters() - 1, most) if len(self.workloads.sums) else most

    def is_testable(self) -> bool:
        return self.degrees_of_freedom() >= LEAST_FREEDOM


@dataclass(frozen=True)
class Interval:
    estimate: float
    standard_error: float
    degrees_of_freedom: float

    @property
    def margin(self) -> float:
        return t_quantile((1 + CONFIDENCE) / 2, self.degrees_of_freedom) * self.standard_error

    @property
    def bounds(self) -> tuple[float, float]:
        margin = self.margin
        return self.estimate - margin, self.estimate + margin

    @property
    def p_value(self) -> float:
        """Two-sided, against a true value of 0."""
        from scipy.special import stdtr

        if self.standard_error == 0:
            return 1.0 if self.estimate == 0 else 0.0
        return 2 * float(stdtr(self.degrees_of_freedom, -abs(self.estimate) / self.standard_error))


@dataclass(frozen=True)
class Estimate:
    value: Fraction  # exact, so that rounding and ties never depend on the order of a sum
    errors: Errors | None = None  # None where one item or one rater leaves the spread unknown

    def interval(self) -> Interval | None:
        if self.errors is None or not self.errors.is_testable():
            return None
        return Interval(float(self.value), math.sqrt(self.errors.variance()), self.errors.degrees_of_freedom())

    def __sub__(self, other: "Estimate") -> "Estimate":
        return weighted_sum([(Fraction(1), self), (Fraction(-1), other)])


@lru_cache(maxsize=1024)
def t_quantile(probability: float, degrees_of_freedom: float) -> float:
    from scipy.special import stdtrit

    return float(stdtrit(degrees_of_freedom, probability))


def estimate_mean(
    scores: Floats, items: Ids, raters: Ids, *, by_item: bool = True, clusters: Ids | None = None, errors: bool = True
) -> Estimate:
    """The mean over items of each item's mean or, with `by_item=False`, the plain mean. It needs at least one score.

    Where items are not independent, as the rounds of one dialogue are not, `clusters` take their place in the errors.
    """
    counts = np.bincount(items)
    sizes = counts[items] if by_item else np.ones(len(scores), dtype=np.int64)
    units = int(np.count_nonzero(counts)) if by_item else len(scores)
    totals_by_size = np.bincount(sizes, scores)
    total = sum((Fraction(totals_by_size[size]) / int(size) for size in np.flatnonzero(totals_by_size)), Fraction(0))
    mean = total / units
    if not errors:
        return Estimate(mean)
    return Estimate(
        mean, _errors(scores, 1 / (sizes * units), float(mean), items if clusters is None else clusters, raters)
    )


def _errors(scores: Floats, weights: Floats, mean: float, items: Ids, raters: Ids) -> Errors | None:
    by_item = Totals.of(items, weights * (scores - mean))
    if not (rated := raters != NO_RATER).all():
        scores, weights, items, raters = scores[rated], weights[rated], items[rated], raters[rated]
    workloads = Totals.of(raters, np.ones(len(raters)))
    if len(by_item.sums) < 2 or len(workloads.sums) == 1:
        return None
    if not len(raters):
        return Errors(by_item, workloads, workloads, workloads)

    # Penalties are the same whoever rates, so raters are compared with the mean of the rated scores alone.
    residuals = weights * (scores - np.average(scores, weights=weights))
    shares = Totals.of(raters, weights / weights.sum())
    by_rater = Totals(shares.groups, Totals.of(raters, residuals).sums / (1 - shares.sums))
    return Errors(by_item, by_rater, _by_cell(raters, items, residuals), workloads)


def _by_cell(raters: Ids, items: Ids, values: Floats) -> Totals:
    order = np.argsort(raters.astype(np.min_scalar_type(raters.max())), kind="stable")  # Short ones sort fastest.
    return Totals.of(((raters << 32) + items)[order], values[order])


def weighted_sum(terms: Sequence[tuple[Fraction, Estimate]]) -> Estimate:
    """Items and raters must be numbered alike in all the terms."""
    if len(terms) == 1 and terms[0][0] == 1:
        return terms[0][1]
    value = sum((weight * estimate.value for weight, estimate in terms), Fraction(0))
    parts = [(float(weight), estimate.errors) for weight, estimate in terms if estimate.errors is not None]
    if len(parts) < len(terms):
        return Estimate(value)
    errors = Errors(
        by_item=Totals.weighted([(weight, part.by_item) for weight, part in parts]),
        by_rater=Totals.weighted([(weight, part.by_rater) for weight, part in parts]),
        by_cell=Totals.weighted([(weight, part.by_cell) for weight, part in parts]),
        workloads=Totals.weighted([(1, part.workloads) for _, part in parts]),
    )
    return Estimate(value, errors)


def number(names: Sequence[Hashable]) -> Ids:
    """Number names by first appearance, so that renaming them changes no sum."""
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(name, len(numbers)) for name in names], dtype=np.int64)


def mean_interval(
    scores: Sequence[float], items: Sequence[Hashable], raters: Sequence[Hashable] | None = None
) -> Interval | None:
    """The interval of a plain mean. None with fewer than two items, or with one rater."""
    if not len(scores):
        return None
    rater_ids = np.full(len(scores), NO_RATER) if raters is None else number(raters)
    return estimate_mean(np.asarray(scores, dtype=np.float64), number(items), rater_ids, by_item=False).interval()
