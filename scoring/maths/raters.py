"""What a mean owes to single raters."""

import numpy as np

from scoring.maths.intervals import NO_RATER, Floats, Ids

FITTING_ROUNDS = 200
FITTING_TOLERANCE = 1e-7


def means_without_each_rater(scores: Floats, items: Ids, raters: Ids, rater_count: int) -> Floats:
    """The mean of clip means with each rater left out in turn; NaN where that leaves nothing."""
    clip_sums, clip_sizes = np.bincount(items, scores), np.bincount(items)
    clip_means = clip_sums / np.maximum(clip_sizes, 1)

    rated = raters != NO_RATER
    cells, positions = np.unique((raters[rated] << 32) + items[rated], return_inverse=True)
    rater, clip = cells >> 32, cells & 0xFFFFFFFF
    sums_left = clip_sums[clip] - np.bincount(positions, scores[rated])
    sizes_left = clip_sizes[clip] - np.bincount(positions)
    means_left = np.where(sizes_left > 0, sums_left / np.maximum(sizes_left, 1), 0)

    totals = clip_means.sum() + np.bincount(rater, means_left - clip_means[clip], rater_count)
    clips = np.count_nonzero(clip_sizes) - np.bincount(rater, sizes_left == 0, rater_count)
    return np.where(clips > 0, totals / np.maximum(clips, 1), np.nan)


def remove_rater_bias(scores: Floats, teams: Ids, items: Ids, raters: Ids) -> Floats:
    """Fit score = team + item + rater by least squares, and take off each rater's offset from the average rater."""
    factors = [np.unique(ids, return_inverse=True)[1] for ids in (teams, items, raters)]
    sizes = [np.bincount(factor) for factor in factors]
    effects = [np.zeros(len(size)) for size in sizes]
    residuals = scores - scores.mean()
    for _ in range(FITTING_ROUNDS):
        largest_step = 0.0
        for factor, size, effect in zip(factors, sizes, effects, strict=True):
            step = np.bincount(factor, residuals) / size
            effect += step
            residuals = residuals - step[factor]
            largest_step = max(largest_step, float(np.abs(step).max()))
        if largest_step < FITTING_TOLERANCE:
            break
    bias = effects[-1] - effects[-1].mean()
    unbiased: Floats = scores - bias[factors[-1]]
    return unbiased
