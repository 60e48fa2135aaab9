"""How closely one set of scores follows another."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np
import scipy  # It loads a submodule on first use, and these load slowly.
from numpy.typing import ArrayLike, NDArray

from scoring.maths.calibration.clips import Clip, Pair, Value, majority


@dataclass(frozen=True)
class Closeness:
    """A measure is None where it is undefined, or does not suit the scale."""

    count: int
    bias: float | None = None
    mae: float | None = None
    pearson: float | None = None
    spearman: float | None = None
    kendall: float | None = None
    quadratic_kappa: float | None = None
    accuracy: float | None = None
    kappa: float | None = None


def compare_scores(scores: ArrayLike, reference: ArrayLike, levels: Sequence[float]) -> Closeness:
    ours, theirs = np.asarray(scores, dtype=float), np.asarray(reference, dtype=float)
    if len(ours) == 0:
        return Closeness(0)
    both_vary = np.ptp(ours) > 1e-9 and np.ptp(theirs) > 1e-9
    table = confusion_of_scores(ours, theirs, levels)
    return Closeness(
        count=len(ours),
        bias=float(np.mean(ours - theirs)),
        mae=float(np.mean(np.abs(ours - theirs))),
        pearson=float(np.corrcoef(ours, theirs)[0, 1]) if both_vary else None,
        spearman=float(np.corrcoef(scipy.stats.rankdata(ours), scipy.stats.rankdata(theirs))[0, 1])
        if both_vary
        else None,
        kendall=float(scipy.stats.kendalltau(ours, theirs).statistic) if both_vary else None,
        quadratic_kappa=_kappa(table, np.subtract.outer(levels, levels) ** 2),
        accuracy=float(np.trace(table) / len(ours)),
    )


def compare_labels(labels: Sequence[Value], reference: Sequence[Value], levels: Sequence[Value]) -> Closeness:
    if not labels:
        return Closeness(0)
    table = confusion_of_labels(labels, reference, levels)
    accuracy = float(np.trace(table) / len(labels))
    return Closeness(len(labels), accuracy=accuracy, kappa=_kappa(table, 1 - np.eye(len(levels))))


def nearest_levels(scores: ArrayLike, levels: Sequence[float]) -> NDArray[np.intp]:
    """Positions among the levels. A half rounds up."""
    midpoints = (np.asarray(levels[:-1]) + np.asarray(levels[1:])) / 2
    return np.searchsorted(midpoints, np.asarray(scores), side="right")


def confusion_of_scores(scores: ArrayLike, reference: ArrayLike, levels: Sequence[float]) -> NDArray[np.int64]:
    """Rows are the reference and columns the scores, each at its nearest level."""
    table = np.zeros((len(levels), len(levels)), dtype=np.int64)
    np.add.at(table, (nearest_levels(reference, levels), nearest_levels(scores, levels)), 1)
    return table


def confusion_of_labels(
    labels: Sequence[Value], reference: Sequence[Value], levels: Sequence[Value]
) -> NDArray[np.int64]:
    counts = Counter(zip(reference, labels, strict=True))
    return np.array([[counts[row, column] for column in levels] for row in levels], dtype=np.int64)


def _kappa(table: NDArray[np.int64], disagreement: NDArray[np.float64]) -> float | None:
    by_chance = np.outer(table.sum(axis=1), table.sum(axis=0)) / table.sum()
    expected = float((disagreement * by_chance).sum())
    return 1 - float((disagreement * table).sum()) / expected if expected else None


def compare_systems(pairs: Sequence[Pair], levels: Sequence[float]) -> Closeness:
    """Agreement over the systems' means. They are rounded so that float noise cannot break a tie."""
    by_system = group_by_system(pairs).values()
    judged = [round(fmean(pair.judge for pair in own), 9) for own in by_system]
    rated = [round(fmean(pair.human for pair in own), 9) for own in by_system]
    return compare_scores(judged, rated, levels)


def group_by_system(pairs: Sequence[Pair]) -> dict[str, list[Pair]]:
    groups: dict[str, list[Pair]] = defaultdict(list)
    for pair in pairs:
        groups[pair.clip.system].append(pair)
    return groups


def one_rater_on_scores(pairs: Sequence[Pair], levels: Sequence[float]) -> Closeness:
    """The first yardstick: each rating against the mean of the clip's other ratings."""
    own: list[float] = []
    others: list[float] = []
    for pair in pairs:
        if len(pair.people) > 1:
            total = sum(pair.people.values())
            own += pair.people.values()
            others += [(total - score) / (len(pair.people) - 1) for score in pair.people.values()]
    return compare_scores(own, others, levels)


def one_rater_on_labels(clips: Sequence[Clip], levels: Sequence[Value]) -> Closeness:
    own, others = [], []
    for clip in clips:
        counts = Counter(clip.people.values())
        without = {label: majority((counts - Counter([label])).elements()) for label in counts}
        for label in clip.people.values():
            if (rest := without[label]) is not None:
                own.append(label)
                others.append(rest)
    return compare_labels(own, others, levels)


def commonest(clips: Sequence[Clip]) -> Value | None:
    """The score that people gave most often. The second yardstick is a judge that always answers with it."""
    counts = Counter(score for clip in clips for score in clip.people.values())
    return max(sorted(counts), key=counts.__getitem__, default=None)


def correlation_interval(closeness: Closeness) -> tuple[float, float] | None:
    """95% interval of Spearman's correlation by Fisher's z, its variance widened by 1.06 for ranks."""
    if closeness.spearman is None or closeness.count < 5:
        return None
    centre = math.atanh(max(-0.999999, min(0.999999, closeness.spearman)))
    margin = 1.96 * math.sqrt(1.06 / (closeness.count - 3))
    return math.tanh(centre - margin), math.tanh(centre + margin)
