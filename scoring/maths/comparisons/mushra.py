"""MUSHRA: each system's mean, and how each pair differs within the trials that held both."""

from collections.abc import Collection, Hashable, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from annotation.maths.alpha import interval_alpha
from annotation.maths.groups import mean_by, number_groups
from annotation.maths.methods import MUSHRA, SCALES
from scoring.maths.comparisons.figures import PairFigures, Preferences, SystemFigures, TrialAgreement
from scoring.maths.comparisons.pairs import mark_clear, measure_mean, pair_contrasts, settle_ranks
from scoring.maths.intervals import Floats, Ids, number
from scoring.maths.ranks import rank

TOP = SCALES[MUSHRA][1]
MIDDLE = TOP / 2


@dataclass(frozen=True, slots=True)
class Grade:
    """One rater's score for one clip of a trial."""

    rater: Hashable
    item: Hashable
    system: str
    score: float


@dataclass(frozen=True)
class _Scores:
    """One system's, with one score for each rater and item."""

    cells: Ids
    values: Floats


def compare_grades(grades: Sequence[Grade], controls: Collection[str] = ()) -> Preferences:
    """It needs at least one grade. `controls` are the hidden reference and the anchors, which get no rank."""
    raters, items = number([grade.rater for grade in grades]), number([grade.item for grade in grades])
    names = sorted({grade.system for grade in grades})
    systems = np.searchsorted(names, [grade.system for grade in grades])
    values, width = np.array([grade.score for grade in grades], dtype=np.float64), int(items.max()) + 1

    figures, scores = [], {}
    for index, name in enumerate(names):
        own = systems == index
        mean = measure_mean(values[own] - MIDDLE, items[own], raters[own], MIDDLE)
        low, high = (None if end is None else end + MIDDLE for end in (mean.low, mean.high))
        figures.append(SystemFigures(name, int(own.sum()), mean=float(values[own].mean()), low=low, high=high))
        cells, positions = np.unique(raters[own] * width + items[own], return_inverse=True)
        scores[name] = _Scores(cells, mean_by(positions, values[own]))
    figures.sort(key=lambda each: -(each.mean or 0))

    ranked = {each.system: each.mean or 0 for each in figures if each.system not in controls}
    pairs = mark_clear([pair for a, b in combinations(ranked, 2) if (pair := _pair(a, b, scores[a], scores[b], width))])
    contrasts = pair_contrasts(pairs, MUSHRA)
    ranks, ranges = rank(ranked), settle_ranks(list(ranked), contrasts)
    return Preferences(
        MUSHRA,
        len(grades),
        int(raters.max()) + 1,
        width,
        [replace(each, rank=ranks.get(each.system), rank_range=ranges.get(each.system)) for each in figures],
        pairs,
        contrasts,
        _agreement([scores[name] for name in ranked], width),
    )


def _pair(ahead: str, behind: str, ours: _Scores, theirs: _Scores, width: int) -> PairFigures | None:
    cells, here, there = np.intersect1d(ours.cells, theirs.cells, return_indices=True)
    if not len(cells):
        return None
    margins = ours.values[here] - theirs.values[there]
    mean = measure_mean(margins, cells % width, cells // width, TOP)
    wins, ties, losses = (int(np.sum(np.sign(margins) == sign)) for sign in (1, 0, -1))
    return PairFigures(ahead, behind, wins, ties, losses, mean.value, mean.low, mean.high, mean.p_value)


def _agreement(systems: list[_Scores], width: int) -> TrialAgreement:
    """The controls are left out, since agreeing on them is easy."""
    if not systems:
        return TrialAgreement(0, None, None)
    clips = number_groups(np.concatenate([index * width + each.cells % width for index, each in enumerate(systems)]))
    alpha = interval_alpha(clips, np.concatenate([each.values for each in systems]))
    return TrialAgreement(int(np.sum(np.bincount(clips) > 1)), alpha, None)
