"""A judge's habits: what its scores are worth in the raters' points, reward for length, and piling at the top."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np
import scipy  # It loads a submodule on first use, and these load slowly.
from numpy.typing import NDArray

from scoring.maths.calibration.clips import Pair
from scoring.maths.calibration.measures import group_by_system, nearest_levels

LEAST_CLIPS = 20
FOLDS = 5
LENGTH_ERROR_RATE = 0.01
CEILING_SHARE = 0.5
CEILING_EXCESS = 0.2


@dataclass(frozen=True)
class CurvePoint:
    """The raters' mean, with a 95% interval, over the clips to which the judge gave one level."""

    judge: float
    human: float
    low: float | None
    high: float | None
    clips: int


@dataclass(frozen=True)
class MonotoneFit:
    judge: list[float]
    human: list[float]
    cross_validated_mae: float

    @property
    def steps(self) -> list[tuple[float, float]]:
        return list(zip(self.judge, self.human, strict=True))

    def apply(self, score: float) -> float:
        return float(np.interp(score, self.judge, self.human))


@dataclass(frozen=True)
class LengthReward:
    """Points that the judge adds, beyond what the raters do, when a team's reply is twice as long."""

    per_doubling: float
    low: float
    high: float
    flagged: bool


@dataclass(frozen=True)
class Ceiling:
    judge_share: float
    human_share: float
    flagged: bool


def calibration_curve(pairs: Sequence[Pair], levels: Sequence[float]) -> list[CurvePoint]:
    by_level: dict[float, list[float]] = {level: [] for level in levels}
    for pair, position in zip(pairs, nearest_levels([pair.judge for pair in pairs], levels), strict=True):
        by_level[levels[position]].append(pair.human)
    points = []
    for level, humans in by_level.items():
        if len(humans) >= 3:
            mean = fmean(humans)
            margin = float(scipy.stats.t.ppf(0.975, len(humans) - 1) * np.std(humans, ddof=1) / math.sqrt(len(humans)))
            points.append(CurvePoint(level, mean, mean - margin, mean + margin, len(humans)))
        elif humans:
            points.append(CurvePoint(level, fmean(humans), None, None, len(humans)))
    return points


def fit_monotone(pairs: Sequence[Pair]) -> MonotoneFit | None:
    """Isotonic regression of the raters' mean on the judge's score. Replies to one item share a fold."""
    items = sorted({pair.clip.item for pair in pairs})
    if len(pairs) < LEAST_CLIPS or len(items) < 2:
        return None
    judge, human = np.array([pair.judge for pair in pairs]), np.array([pair.human for pair in pairs])
    fold_of = {item: position % FOLDS for position, item in enumerate(items)}
    folds = np.array([fold_of[pair.clip.item] for pair in pairs])
    predicted = np.empty_like(human)
    for fold in set(fold_of.values()):
        held_out = folds == fold
        predicted[held_out] = np.interp(judge[held_out], *_isotonic(judge[~held_out], human[~held_out]))
    scores, fitted = _isotonic(judge, human)
    return MonotoneFit(scores.tolist(), fitted.tolist(), float(np.abs(predicted - human).mean()))


def _isotonic(
    judge: NDArray[np.float64], human: NDArray[np.float64]
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    scores, positions, counts = np.unique(judge, return_inverse=True, return_counts=True)
    means = np.bincount(positions, weights=human) / counts
    return scores, scipy.optimize.isotonic_regression(means, weights=counts).x


def measure_length_reward(pairs: Sequence[Pair]) -> LengthReward | None:
    """Compared within teams, so that a favoured team that also writes at length is not counted twice."""
    teams = group_by_system([pair for pair in pairs if pair.clip.length])
    if sum(map(len, teams.values())) - len(teams) < LEAST_CLIPS:
        return None
    lengths = np.concatenate([_centre([math.log2(pair.clip.length or 1) for pair in own]) for own in teams.values()])
    excess = np.concatenate([_centre([pair.judge - pair.human for pair in own]) for own in teams.values()])
    spread = float(lengths @ lengths)
    if spread < 1e-9:
        return None
    slope = float(lengths @ excess) / spread
    freedom = len(lengths) - len(teams) - 1
    error = math.sqrt(float(np.sum((excess - slope * lengths) ** 2)) / freedom / spread)
    margin = float(scipy.stats.t.ppf(0.975, freedom)) * error
    flagged = slope > float(scipy.stats.t.ppf(1 - LENGTH_ERROR_RATE / 2, freedom)) * error + 1e-9
    return LengthReward(slope, slope - margin, slope + margin, flagged)


def _centre(values: list[float]) -> NDArray[np.float64]:
    return np.array(values) - fmean(values)


def measure_ceiling(pairs: Sequence[Pair], top: float) -> Ceiling | None:
    if not pairs:
        return None
    by_judge = fmean(pair.judge >= top for pair in pairs)
    by_people = fmean(score >= top for pair in pairs for score in pair.people.values())
    flagged = len(pairs) >= LEAST_CLIPS and by_judge >= CEILING_SHARE and by_judge - by_people >= CEILING_EXCESS
    return Ceiling(by_judge, by_people, flagged)
