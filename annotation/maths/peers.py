"""Compares each rater with the others who heard the same clips, on one dimension in one language."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from annotation.maths.groups import Floats, Indices, divide, sum_by

TEAM_MEAN_WEIGHT = 8  # In ratings. Two peers say little about a clip; the team's other clips steady the estimate.
BIAS_ROUNDS = 10
MIN_CLIPS_IN_COMMON = 5


@dataclass(frozen=True)
class Scores:
    """One entry per rating, oldest first. Raters, clips and teams are numbered from 0."""

    raters: Indices
    clips: Indices
    teams: Indices
    values: Floats
    rater_count: int

    @cached_property
    def sizes(self) -> Indices:
        """Each rater's number of ratings."""
        return self.cell_sizes.sum(axis=0)

    @cached_property
    def means(self) -> Floats:
        return divide(sum_by(self.raters, self.values, self.rater_count), self.sizes)

    @cached_property
    def deviations(self) -> Floats:
        """How far each rating lies above its rater's mean."""
        return self.values - self.means[self.raters]

    @cached_property
    def cells(self) -> Indices:
        """Each rating's place in a table of teams by raters."""
        return self.teams * self.rater_count + self.raters

    @cached_property
    def cell_sizes(self) -> Indices:
        shape = (int(self.teams.max(initial=-1)) + 1, self.rater_count)
        return np.bincount(self.cells, minlength=shape[0] * shape[1]).reshape(shape)

    @cached_property
    def halves(self) -> Indices:
        """For each rating, twice its rater's number, and one more if it is in the later half of their work."""
        order = np.argsort(self.raters.astype(np.min_scalar_type(self.rater_count)), kind="stable")  # Short is quick.
        sizes = np.column_stack([self.sizes - self.sizes // 2, self.sizes // 2]).ravel()
        halves = np.empty_like(order)
        halves[order] = np.repeat(np.arange(len(sizes)), sizes)
        return halves

    def where(self, kept: NDArray[np.bool_] | slice) -> "Scores":
        if isinstance(kept, np.ndarray) and kept.all():
            return self
        return Scores(self.raters[kept], self.clips[kept], self.teams[kept], self.values[kept], self.rater_count)

    def of_raters(self, chosen: Indices) -> "Scores":
        """`chosen` is sorted. These raters are numbered afresh by their place in it."""
        kept = self.where(np.isin(self.raters, chosen))
        return replace(kept, raters=np.searchsorted(chosen, kept.raters), rater_count=len(chosen))


@dataclass(frozen=True)
class PeerComparison:
    """One entry per rater, NaN where undefined. Only ratings of clips that a peer also rated are compared."""

    compared: Indices
    bias: Floats  # Points above the typical rater.
    correlation: Floats
    noise: Floats  # The variance of the rater's scores that the peers' consensus does not explain.
    drift: Floats  # The change in bias from the first half of their ratings to the second.
    drift_error: Floats
    gaps: Floats  # One entry per rating: how far it lies above the peers' consensus on its clip.


def compare_with_peers(scores: Scores, trusted: NDArray[np.bool_]) -> PeerComparison:
    """Compare every rater with the trusted raters other than themselves."""
    size = scores.rater_count
    bias = _estimate_bias(scores, trusted)
    expected = _peer_consensus(scores, scores.values - bias[scores.raters], trusted)
    gaps = scores.values - expected
    has_peer = ~np.isnan(expected)
    peered = scores.where(has_peer)  # Usually all, and then both rounds of a screening share its sums.
    expected, peered_gaps = (expected, gaps) if peered is scores else (expected[has_peer], gaps[has_peer])
    raters, compared = peered.raters, peered.sizes

    own_squares = sum_by(raters, peered.deviations**2, size)
    peer_squares = sum_by(raters, (expected - divide(sum_by(raters, expected, size), compared)[raters]) ** 2, size)
    products = sum_by(raters, peered.deviations * expected, size)
    spread = np.sqrt(own_squares * peer_squares)
    correlation = np.clip(divide(products, np.where(spread > 1e-9, spread, 0)), -1, 1)
    explained = np.clip(np.nan_to_num(correlation), 0, None) ** 2
    drift, drift_error = _measure_drift(peered, peered_gaps)
    return PeerComparison(
        compared=compared,
        bias=divide(sum_by(raters, peered_gaps, size), compared),
        correlation=correlation,
        noise=divide(own_squares * (1 - explained), compared - 2),
        drift=drift,
        drift_error=drift_error,
        gaps=gaps,
    )


def distances_between(scores: Scores) -> tuple[Floats, Indices]:
    """For every two raters: the standard deviation of their differences on shared clips, and how many those are.

    So a rater who is always one point stricter than another is at no distance from them.
    """
    from scipy.sparse import csr_array

    shape = (scores.rater_count, int(scores.clips.max(initial=-1)) + 1)
    rated, values, squares = (
        csr_array((scores.values**power, (scores.raters, scores.clips)), shape=shape) for power in (0, 1, 2)
    )
    in_common = (rated @ rated.T).toarray()
    own_sums, own_squares = (values @ rated.T).toarray(), (squares @ rated.T).toarray()
    squared_differences = own_squares + own_squares.T - 2 * (values @ values.T).toarray()
    np.fill_diagonal(in_common, 0)
    enough = np.where(in_common >= MIN_CLIPS_IN_COMMON, in_common, 0)
    variances = divide(squared_differences - divide((own_sums - own_sums.T) ** 2, enough), enough - 1)
    return np.sqrt(variances.clip(0)), in_common.astype(np.intp)


def _estimate_bias(scores: Scores, trusted: NDArray[np.bool_]) -> Floats:
    """Fit score = team + rater by turns, so that a rater who drew the better teams does not pass for lenient."""
    counts = scores.cell_sizes
    totals = sum_by(scores.cells, scores.values, counts.size).reshape(counts.shape)
    bias = np.zeros(scores.rater_count)
    for _ in range(BIAS_ROUNDS):
        team_means = divide(totals.sum(axis=1) - counts @ bias, counts.sum(axis=1), otherwise=0)
        bias = divide(totals.sum(axis=0) - team_means @ counts, counts.sum(axis=0), otherwise=0)
    known = bias[trusted & counts.any(axis=0)]
    return bias - np.median(known) if len(known) else bias


def _peer_consensus(scores: Scores, levelled: Floats, trusted: NDArray[np.bool_]) -> Floats:
    """For each rating, what the other trusted raters make of its clip; NaN if none of them rated it."""
    counts = trusted.astype(float)[scores.raters]
    values = levelled * counts
    clip_total = sum_by(scores.clips, values)[scores.clips] - values
    clip_peers = sum_by(scores.clips, counts)[scores.clips] - counts

    # The others' mean of a team is the same for all of a rater's ratings of it.
    cells, sizes = scores.cells, scores.cell_sizes * trusted
    own_totals = sum_by(cells, values, sizes.size).reshape(sizes.shape)
    team_totals = sum_by(scores.teams, values, len(sizes))[:, None] - own_totals
    team_means = divide(team_totals, sizes.sum(axis=1, keepdims=True) - sizes)
    clip_total += (TEAM_MEAN_WEIGHT * team_means).ravel()[cells]
    clip_total[clip_peers <= 0] = np.nan
    return clip_total / (clip_peers + TEAM_MEAN_WEIGHT)


def _measure_drift(scores: Scores, gaps: Floats) -> tuple[Floats, Floats]:
    halves, counts, size = scores.halves, scores.sizes, scores.rater_count
    means = divide(sum_by(halves, gaps, 2 * size), np.column_stack([counts - counts // 2, counts // 2]).ravel())
    squares = sum_by(halves, (gaps - means[halves]) ** 2, 2 * size)
    variance = divide(squares.reshape(size, 2).sum(axis=1), counts - 2)
    return means[1::2] - means[::2], np.sqrt(divide(4 * variance, counts))
