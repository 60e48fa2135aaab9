"""Krippendorff's alpha, in time proportional to the number of ratings.

Interval alpha needs only sums of squares, and ordinal alpha is interval alpha on mid-ranks. So there is no
coincidence matrix, and scores may be fractional. Every function takes one clip number and one score per rating,
and returns None where alpha is undefined: no clip was rated twice, or all such ratings are the same.
"""

import numpy as np

from annotation.maths.groups import Floats, Indices, count_groups, count_up_to, squares_by, sum_by

MIN_CLIPS_FOR_INTERVAL = 10


def interval_alpha(clips: Indices, scores: Floats) -> float | None:
    clips, scores = keep_shared_clips(clips, scores)
    if not varies(scores):
        return None
    total_squares = np.sum((scores - scores.mean()) ** 2)
    return float(1 - (len(scores) - 1) / len(scores) * _disagreement(clips, scores).sum() / total_squares)


def ordinal_alpha(clips: Indices, scores: Floats) -> float | None:
    clips, scores = keep_shared_clips(clips, scores)
    return interval_alpha(clips, _mid_ranks(scores))


def nominal_alpha(clips: Indices, scores: Floats) -> float | None:
    clips, scores = keep_shared_clips(clips, scores)
    if not varies(scores):
        return None
    labels = count_up_to(np.unique(scores)[1:], scores)
    label_counts = np.bincount(labels)
    cells, cell_counts = count_groups(clips * len(label_counts) + labels)
    sizes = np.bincount(clips)
    unlike_pairs = sizes**2 - sum_by(cells // len(label_counts), cell_counts**2)
    unlike_by_chance = (len(scores) ** 2 - np.sum(label_counts**2)) / (len(scores) - 1)
    return float(1 - np.sum(unlike_pairs / (sizes - 1)) / unlike_by_chance)


def ordinal_alpha_and_range(clips: Indices, scores: Floats) -> tuple[float | None, tuple[float, float] | None]:
    """The range is a 95% interval for this panel, by a jackknife over clips with the ranks held fixed."""
    clips, scores = keep_shared_clips(clips, scores)
    ranks = _mid_ranks(scores)
    alpha = interval_alpha(clips, ranks)
    return alpha, None if alpha is None else _jackknife_range(clips, ranks, alpha)


def _jackknife_range(clips: Indices, ranks: Floats, alpha: float) -> tuple[float, float] | None:
    from scipy.special import stdtrit

    sizes = np.bincount(clips)
    if len(sizes) < MIN_CLIPS_FOR_INTERVAL:
        return None

    ranks -= ranks.mean()
    disagreement = _disagreement(clips, ranks)
    ratings_left = len(ranks) - sizes
    squares_left = np.sum(ranks**2) - sum_by(clips, ranks**2) - sum_by(clips, ranks) ** 2 / ratings_left
    if squares_left.min() < 1e-9 * squares_left.max():
        return None  # One clip holds all the variance.
    without_each = 1 - (ratings_left - 1) / ratings_left * (disagreement.sum() - disagreement) / squares_left
    margin = float(stdtrit(len(sizes) - 1, 0.975) * np.sqrt((len(sizes) - 1) * without_each.var()))
    return max(alpha - margin, -1.0), min(alpha + margin, 1.0)


def keep_shared_clips(clips: Indices, scores: Floats) -> tuple[Indices, Floats]:
    """The ratings of clips that have at least two, with those clips numbered afresh."""
    is_shared = np.bincount(clips) >= 2
    if is_shared.all():
        return clips, scores
    new_numbers = np.cumsum(is_shared) - 1
    kept = is_shared[clips]
    return new_numbers[clips[kept]], scores[kept]


def varies(scores: Floats) -> bool:
    return len(scores) > 0 and bool(np.ptp(scores) > 0)


def _disagreement(clips: Indices, scores: Floats) -> Floats:
    sizes = np.bincount(clips)
    return squares_by(clips, scores) * sizes / (sizes - 1)


def _mid_ranks(scores: Floats) -> Floats:
    values, counts = np.unique(scores, return_counts=True)
    ranks: Floats = np.cumsum(counts) - counts / 2
    return ranks[count_up_to(values[1:], scores)]
