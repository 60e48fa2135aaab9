"""Equation 2: the final of a full-duplex challenge from interruption, rejection and delay.

Every function takes arrays whose last axis runs over teams, so the official score and each bootstrap draw go through
the same code. NaN stands for "undefined".
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]

# Far above binary error, and far below the distance of any ratio of counts from a tie that it is not on.
TIE_TOLERANCE = 1e-9


@dataclass(frozen=True)
class Rules:
    """The settings of Equation 2. The anchors are taken from the teams unless pinned."""

    interruption_weight: float = 0.4
    rejection_weight: float = 0.4
    delay_weight: float = 0.2
    baseline_points: float = 60.0
    pinned_fastest: float | None = None
    pinned_baseline: float | None = None
    rounds: bool = True

    def rounded(self, values: ArrayLike, decimals: int) -> Floats:
        """Round half up as on paper (72.15 gives 72.2), or not at all for the strict score."""
        exact = np.asarray(values, dtype=float)
        if not self.rounds:
            return exact
        return np.floor(exact * 10**decimals + 0.5 + TIE_TOLERANCE) / 10**decimals


@dataclass(frozen=True)
class Components:
    interruption: Floats
    rejection: Floats
    delay: Floats


@dataclass(frozen=True)
class Field:
    """Which teams set the anchors: the ranked ones and the baseline may be fastest, late teams move nothing."""

    competing: NDArray[np.bool_]
    baseline: int | None


@dataclass(frozen=True)
class Finals:
    fastest: Floats
    baseline: Floats
    delay_score: Floats
    unrounded: Floats  # what teams are ranked on
    final: Floats


def mean_of_defined(parts: list[Floats]) -> Floats:
    """The mean that leaves undefined parts out, and is undefined when all are."""
    total, count = np.zeros(parts[0].shape), np.full(parts[0].shape, float(len(parts)))
    for part in parts:
        undefined = np.isnan(part)
        total += np.where(undefined, 0.0, part)
        count -= undefined
    return ratio(total, count)


def ratio(total: ArrayLike, count: ArrayLike) -> Floats:
    return np.asarray(np.divide(total, np.where(np.greater(count, 0), count, np.nan)), dtype=float)


def average_languages(languages: list[Components], rules: Rules) -> Components:
    return Components(
        interruption=rules.rounded(np.mean([each.interruption for each in languages], axis=0), 1),
        rejection=rules.rounded(np.mean([each.rejection for each in languages], axis=0), 1),
        delay=rules.rounded(np.mean([each.delay for each in languages], axis=0), 3),
    )


def find_anchors(delay: Floats, field: Field, rules: Rules) -> tuple[Floats, Floats]:
    """The fastest delay and the baseline's, each with a last axis of length one."""
    undefined = np.full((*delay.shape[:-1], 1), np.nan)
    if rules.pinned_fastest is not None:
        fastest = np.full_like(undefined, rules.pinned_fastest)
    elif field.competing.any():
        fastest = np.fmin.reduce(delay[..., field.competing], axis=-1, keepdims=True)
    else:
        fastest = undefined

    if rules.pinned_baseline is not None:
        baseline = np.full_like(undefined, rules.pinned_baseline)
    elif field.baseline is not None:
        baseline = delay[..., [field.baseline]]
    else:
        baseline = undefined
    return fastest, baseline


def score_delay(delay: Floats, fastest: Floats, baseline: Floats, rules: Rules) -> Floats:
    """100 points at the fastest delay, the baseline's points at the baseline's, logarithmic and held in 0 to 100."""
    with np.errstate(divide="ignore", invalid="ignore"):
        position = np.log(delay / fastest) / np.log(baseline / fastest)
        points = np.clip(100 - (100 - rules.baseline_points) * position, 0, 100)
    return rules.rounded(np.where((baseline > fastest) & (fastest > 0), points, np.nan), 1)


def score_finals(components: Components, field: Field, rules: Rules) -> Finals:
    fastest, baseline = find_anchors(components.delay, field, rules)
    delay_score = score_delay(components.delay, fastest, baseline, rules)
    final = (
        rules.interruption_weight * components.interruption
        + rules.rejection_weight * components.rejection
        + rules.delay_weight * delay_score
    )
    return Finals(fastest[..., 0], baseline[..., 0], delay_score, final.round(9), rules.rounded(final, 1))
