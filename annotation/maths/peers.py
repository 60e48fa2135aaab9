"""Compares each rater with the others who heard the same clips, on one dimension in one language."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from annotation.maths.groups import Floats, Indices, divide, mean_by, squares_by, sum_by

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
    raters, values, expected = scores.raters[has_peer], scores.values[has_peer], expected[has_peer]

    compared = np.bincount(raters, minlength=size)
    own_squares, peer_squares = squares_by(raters, values, size), squares_by(raters, expected, size)
    products = sum_by(raters, (values - mean_by(raters, values, size)[raters]) * expected, size)
    spread = np.sqrt(own_squares * peer_squares)
    correlation = np.clip(divide(products, np.where(spread > 1e-9, spread, 0)), -1, 1)
    explained = np.clip(np.nan_to_num(correlation), 0, None) ** 2
    drift, drift_error = _measure_drift(raters, gaps[has_peer], size)
    return PeerComparison(
        compared=compared,
        bias=mean_by(raters, gaps[has_peer], size),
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
    shape = (int(scores.teams.max(initial=-1)) + 1, scores.rater_count)
    cells = scores.teams * scores.rater_count + scores.raters
    totals = sum_by(cells, scores.values, shape[0] * shape[1]).reshape(shape)
    counts = np.bincount(cells, minlength=totals.size).reshape(shape)
    bias = np.zeros(scores.rater_count)
    for _ in range(BIAS_ROUNDS):
        team_means = divide(totals.sum(axis=1) - counts @ bias, counts.sum(axis=1), otherwise=0)
        bias = divide(totals.sum(axis=0) - team_means @ counts, counts.sum(axis=0), otherwise=0)
    known = bias[trusted & counts.any(axis=0)]
    return bias - np.median(known) if len(known) else bias


def _peer_consensus(scores: Scores, levelled: Floats, trusted: NDArray[np.bool_]) -> Floats:
    """For each rating, what the other trusted raters make of its clip; NaN if none of them rated it."""
    counts = trusted[scores.raters].astype(float)
    values = levelled * counts
    clip_total = sum_by(scores.clips, values)[scores.clips] - values
    clip_peers = sum_by(scores.clips, counts)[scores.clips] - counts

    own_cells = scores.teams * scores.rater_count + scores.raters
    team_total = sum_by(scores.teams, values)[scores.teams] - sum_by(own_cells, values)[own_cells]
    team_peers = sum_by(scores.teams, counts)[scores.teams] - sum_by(own_cells, counts)[own_cells]
    consensus = (clip_total + TEAM_MEAN_WEIGHT * divide(team_total, team_peers)) / (clip_peers + TEAM_MEAN_WEIGHT)
    return np.where(clip_peers > 0, consensus, np.nan)


def _measure_drift(raters: Indices, gaps: Floats, size: int) -> tuple[Floats, Floats]:
    order = np.argsort(raters.astype(np.min_scalar_type(size)), kind="stable")  # Short integers sort in linear time.
    raters, gaps = raters[order], gaps[order]
    counts = np.bincount(raters, minlength=size)
    position = np.arange(len(raters)) - (np.cumsum(counts) - counts)[raters]
    halves = 2 * raters + (position >= counts[raters] / 2)
    means = mean_by(halves, gaps, 2 * size).reshape(size, 2)
    variance = divide(squares_by(halves, gaps, 2 * size).reshape(size, 2).sum(axis=1), counts - 2)
    return means[:, 1] - means[:, 0], np.sqrt(divide(4 * variance, counts))
