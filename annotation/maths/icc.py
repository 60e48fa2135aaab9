"""Intraclass correlations, named as in Shrout and Fleiss (1979)."""

from dataclasses import dataclass

import numpy as np

from annotation.maths.alpha import keep_shared_clips, varies
from annotation.maths.groups import Floats, Indices, mean_by, number_groups, squares_by

ALMOST_ZERO = 1e-12


@dataclass(frozen=True)
class Icc:
    """The reliability of one rating, and of the mean of a clip's ratings."""

    single: float | None
    average: float | None


def one_way_icc(clips: Indices, scores: Floats) -> Icc | None:
    """ICC(1,1) and ICC(1,k). Clips with unequal numbers of ratings enter through the usual ANOVA mean size."""
    clips, scores = keep_shared_clips(clips, scores)
    sizes = np.bincount(clips)
    if len(sizes) < 2 or not varies(scores):
        return None
    between = np.sum(sizes * (mean_by(clips, scores) - scores.mean()) ** 2) / (len(sizes) - 1)
    within = squares_by(clips, scores).sum() / (len(scores) - len(sizes))
    size = (len(scores) - np.sum(sizes**2) / len(scores)) / (len(sizes) - 1)
    return Icc(_ratio(between - within, between + (size - 1) * within), _ratio(between - within, between))


def two_way_iccs(clips: Indices, raters: Indices, scores: Floats) -> tuple[Icc, Icc] | None:
    """ICC(2), absolute agreement, and ICC(3), consistency. Defined only when the same people rated every clip."""
    if not varies(scores):
        return None
    clips, raters = number_groups(clips), number_groups(raters)
    clip_count, rater_count = clips.max() + 1, raters.max() + 1
    if min(clip_count, rater_count) < 2 or clip_count * rater_count != len(scores):
        return None
    table = np.full((clip_count, rater_count), np.nan)
    table[clips, raters] = scores
    if np.isnan(table).any():
        return None

    clip_means, rater_means = table.mean(axis=1, keepdims=True), table.mean(axis=0, keepdims=True)
    between = rater_count * clip_means.var(ddof=1)
    error = np.sum((table - clip_means - rater_means + table.mean()) ** 2) / ((clip_count - 1) * (rater_count - 1))
    leniency = (clip_count * rater_means.var(ddof=1) - error) / clip_count
    signal = between - error
    absolute = Icc(
        single=_ratio(signal, between + (rater_count - 1) * error + rater_count * leniency),
        average=_ratio(signal, between + leniency),
    )
    consistency = Icc(single=_ratio(signal, between + (rater_count - 1) * error), average=_ratio(signal, between))
    return absolute, consistency


def _ratio(numerator: float, denominator: float) -> float | None:
    return float(numerator / denominator) if denominator > ALMOST_ZERO else None
