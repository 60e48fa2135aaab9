"""How far raters agree on one dimension, on any design: full, partial or sparse."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np
from numpy.typing import ArrayLike

from annotation.maths import alpha
from annotation.maths.groups import Floats, Indices, count_groups, count_up_to, number_groups, squares_by, sum_by
from annotation.maths.icc import Icc, one_way_icc, two_way_iccs

MIN_CLIPS_TO_READ = 20
GOOD_ALPHA = 0.667  # Krippendorff's lowest value for tentative conclusions.
FAIR_ALPHA = 0.4
CLOSE_AC2 = 0.6


class Reading(StrEnum):
    """What alpha and AC2 say when read together."""

    NO_OVERLAP = "no_overlap"
    NO_VARIANCE = "no_variance"
    TOO_EARLY = "too_early"
    GOOD = "good"
    FAIR = "fair"
    CLIPS_ALIKE = "clips_alike"
    POOR = "poor"


@dataclass(frozen=True)
class Agreement:
    """A coefficient is None where it is undefined. `shared_clips` have two ratings or more."""

    ratings: int
    raters: int
    clips: int
    shared_clips: int
    levels: tuple[float, ...]
    histogram: tuple[int, ...]
    alpha_nominal: float | None
    alpha_ordinal: float | None
    alpha_ordinal_range: tuple[float, float] | None
    alpha_interval: float | None
    ac2_quadratic: float | None
    exact: float | None
    within_one: float | None
    icc_one_way: Icc | None
    icc_absolute: Icc | None
    icc_consistency: Icc | None

    @property
    def alpha(self) -> float | None:
        """Ordinal, or nominal where the levels have no order."""
        return self.alpha_nominal if self.alpha_ordinal is None else self.alpha_ordinal

    @property
    def reading(self) -> Reading:
        if not self.shared_clips:
            return Reading.NO_OVERLAP
        if self.alpha is None:
            return Reading.NO_VARIANCE
        if self.shared_clips < MIN_CLIPS_TO_READ:
            return Reading.TOO_EARLY
        if self.alpha >= GOOD_ALPHA:
            return Reading.GOOD
        if self.alpha >= FAIR_ALPHA:
            return Reading.FAIR
        return Reading.CLIPS_ALIKE if (self.ac2_quadratic or 0) >= CLOSE_AC2 else Reading.POOR


def measure_agreement(
    clip_ids: ArrayLike, scores: ArrayLike, levels: Sequence[float], rater_ids: ArrayLike, *, brief: bool = False
) -> Agreement:
    """Take one clip id, score and rater id per rating. `levels` is the whole scale, used or not.

    With `brief`, the ICCs and every alpha but the ordinal one are None.
    """
    clips, raters = number_groups(clip_ids), number_groups(rater_ids)
    values = np.asarray(scores, dtype=float)
    scale = np.array(sorted(levels), dtype=float)
    steps = nearest_level(values, scale)
    sizes = np.bincount(clips)
    absolute, consistency = (None if brief else two_way_iccs(clips, raters, values)) or (None, None)
    ordinal, ordinal_range = alpha.ordinal_alpha_and_range(clips, values)
    return Agreement(
        ratings=len(values),
        raters=len(np.bincount(raters)),
        clips=len(sizes),
        shared_clips=int(np.sum(sizes >= 2)),
        levels=tuple(sorted(levels)),
        histogram=tuple(np.bincount(steps, minlength=len(scale)).tolist()),
        alpha_nominal=None if brief else alpha.nominal_alpha(clips, values),
        alpha_ordinal=ordinal,
        alpha_ordinal_range=ordinal_range,
        alpha_interval=None if brief else alpha.interval_alpha(clips, values),
        ac2_quadratic=quadratic_ac2(clips, values, scale),
        exact=share_agreeing(clips, steps, within=0),
        within_one=share_agreeing(clips, steps, within=1),
        icc_one_way=None if brief else one_way_icc(clips, values),
        icc_absolute=absolute,
        icc_consistency=consistency,
    )


def without_order(agreement: Agreement) -> Agreement:
    """Keep what still means something when the levels are numbered labels."""
    return replace(
        agreement,
        alpha_ordinal=None,
        alpha_ordinal_range=None,
        alpha_interval=None,
        ac2_quadratic=None,
        within_one=None,
        icc_one_way=None,
        icc_absolute=None,
        icc_consistency=None,
    )


def nearest_level(scores: Floats, scale: Floats) -> Indices:
    """The position on the scale of each score; a score halfway between two levels goes up."""
    return count_up_to((scale[1:] + scale[:-1]) / 2, scores)


def quadratic_ac2(clips: Indices, scores: Floats, scale: Floats) -> float | None:
    """Gwet's AC2. Clips with one rating count towards chance agreement only, as in his own definition."""
    shared_clips, shared_scores = alpha.keep_shared_clips(clips, scores)
    if len(scale) < 2 or not alpha.varies(shared_scores):
        return None
    widest = np.ptp(scale) ** 2
    variances = squares_by(shared_clips, shared_scores) / (np.bincount(shared_clips) - 1)
    observed = 1 - 2 * variances.mean() / widest

    level_shares = sum_by(nearest_level(scores, scale), 1 / np.bincount(clips)[clips], len(scale))
    level_shares /= level_shares.sum()
    weights = 1 - np.subtract.outer(scale, scale) ** 2 / widest
    chance = weights.sum() / (len(scale) * (len(scale) - 1)) * np.sum(level_shares * (1 - level_shares))
    return float((observed - chance) / (1 - chance))


def share_agreeing(clips: Indices, steps: Indices, within: int) -> float | None:
    """The share of a clip's pairs of ratings that lie at most `within` levels apart, averaged over clips."""
    sizes = np.bincount(clips)
    shared = sizes >= 2
    if not shared.any():
        return None
    stride = steps.max() + within + 1  # Keeps one clip's scores out of reach of the next clip's.
    cells, counts = count_groups(clips * stride + steps)
    pairs = counts * (counts - 1) // 2
    for ahead in range(1, within + 1):
        pairs[:-ahead] += counts[:-ahead] * counts[ahead:] * (cells[ahead:] - cells[:-ahead] <= within)
    close_pairs = sum_by(cells // stride, pairs)
    all_pairs = sizes * (sizes - 1) / 2
    return float(np.mean(close_pairs[shared] / all_pairs[shared]))
