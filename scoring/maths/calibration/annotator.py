"""The alternative annotator test (Calderon, Reichart and Dror, ACL 2025): could the judge stand in for a rater?"""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

import numpy as np
import scipy  # It loads a submodule on first use, and these load slowly.

from scoring.maths.calibration.clips import Clip, Value

LEAST_RATERS = 3
LEAST_CLIPS = 30
FALSE_DISCOVERY_RATE = 0.05


@dataclass(frozen=True)
class AnnotatorTest:
    epsilon: float
    raters: int
    beaten: int
    winning_rate: float
    advantage_probability: float
    p_values: list[float]
    passed: bool


def run_annotator_test(clips: Sequence[Clip], answers: Sequence[Value], epsilon: float) -> AnnotatorTest | None:
    """`answers` holds the judge's score of each clip. None without three raters who each share 30 clips."""
    duels: dict[str, list[tuple[bool, bool]]] = defaultdict(list)
    for clip, answer in zip(clips, answers, strict=True):
        if len(clip.people) < 2:
            continue
        for rater, (by_rater, by_judge) in zip(clip.people, _distances([*clip.people.values()], answer), strict=True):
            tie = math.isclose(by_rater, by_judge, abs_tol=1e-12)
            duels[rater].append((tie or by_rater < by_judge, tie or by_judge < by_rater))
    tested = [np.array(duels[rater], dtype=float) for rater in sorted(duels) if len(duels[rater]) >= LEAST_CLIPS]
    if len(tested) < LEAST_RATERS:
        return None
    p_values = [_p_below(wins[:, 0] - wins[:, 1], epsilon) for wins in tested]
    beaten = int((scipy.stats.false_discovery_control(p_values, method="by") <= FALSE_DISCOVERY_RATE).sum())
    return AnnotatorTest(
        epsilon=epsilon,
        raters=len(tested),
        beaten=beaten,
        winning_rate=beaten / len(tested),
        advantage_probability=fmean(wins[:, 1].mean() for wins in tested),
        p_values=p_values,
        passed=2 * beaten >= len(tested),
    )


def _distances(ratings: list[Any], answer: Any) -> list[tuple[float, float]]:
    """With each rating left out in turn, how far it and the judge's answer are from the other ratings.

    For labels, that is how many of those differ. For scores, the distance to their mean orders the two as RMSE does.
    """
    others = len(ratings) - 1
    if isinstance(answer, str):
        counts = Counter(ratings)
        return [(others - (counts[own] - 1), others - (counts[answer] - (answer == own))) for own in ratings]
    total = sum(ratings)
    means = [(total - own) / others for own in ratings]
    return [(abs(own - mean), abs(answer - mean)) for own, mean in zip(ratings, means, strict=True)]


def _p_below(differences: np.ndarray, epsilon: float) -> float:
    error = differences.std(ddof=1) / math.sqrt(len(differences))
    if error == 0:
        return 0.0 if differences[0] < epsilon else 1.0
    return float(scipy.stats.t.cdf((differences.mean() - epsilon) / error, len(differences) - 1))
