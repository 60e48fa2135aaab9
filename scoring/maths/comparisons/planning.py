"""How many raters and hours a preference test needs, before any of its answers is known."""

import math
from dataclasses import dataclass
from functools import cache

import numpy as np

from scoring.maths.intervals import t_quantile
from scoring.maths.planning import POWER
from scoring.maths.ranks import ALPHA

# Assumed standard deviations, in strength and for each system, of a rater's taste and of an item's effect.
RATER_TASTE, ITEM_EFFECT = 0.4, 0.8
SITTING_SECONDS = 45 * 60  # ITU-T P.808 has a break after this long
PANELS = (5, 10, 20, 40, 80)  # raters for each language
WANTED_SHARE = 0.6
NEARLY = 0.02


@dataclass(frozen=True)
class PairPlan:
    raters: int  # for each language
    items: int  # for each pair, in all languages
    ratings_per_trial: int
    answers: int
    hours: float  # of all raters together
    least_share: float  # the least true share of wins that it finds four times in five


def plan_pairs(teams: int, items: int, languages: int, trial_seconds: float) -> list[PairPlan]:
    """A plan for each size of panel, in which nobody works for longer than one sitting. It needs two items."""
    pairs, plans = math.comb(teams, 2), []
    for raters in PANELS:
        each_pair = raters * languages * max(int(SITTING_SECONDS / trial_seconds), 1) // pairs
        if (used := min(items, each_pair)) >= 2:
            per_trial = min(raters, each_pair // used)
            answers = pairs * used * per_trial
            share = least_share(raters * languages, used, per_trial, pairs)
            plans.append(PairPlan(raters, used, per_trial, answers, answers * trial_seconds / 3600, share))
    return plans


def recommend(plans: list[PairPlan]) -> PairPlan:
    """The smallest that finds the wanted share or, where the items are too few for that, nearly all that any finds."""
    reachable = max(WANTED_SHARE, min(plan.least_share for plan in plans) + NEARLY)
    return next(plan for plan in plans if plan.least_share <= reachable)


def least_share(raters: int, items: int, ratings_per_trial: int, pairs: int) -> float:
    from_raters, from_items = _variances()
    answers = items * ratings_per_trial
    raters = min(raters, answers)
    variance = from_raters / raters + from_items / items + (0.25 - from_raters - from_items) / answers
    freedom = min(raters, items) - 1
    reach = t_quantile(1 - ALPHA / 2 / pairs, freedom) + t_quantile(POWER, freedom)
    return min(0.5 + reach * math.sqrt(variance), 1)


@cache
def _variances() -> tuple[float, float]:
    """Of a rater's and of an item's share for two equal systems, by Gauss-Hermite quadrature."""
    points, weights = np.polynomial.hermite_e.hermegauss(30)
    weights /= weights.sum()
    margins = 0.5 * np.tanh(math.sqrt(2) * np.add.outer(RATER_TASTE * points, ITEM_EFFECT * points) / 2)
    return float(weights @ (margins @ weights) ** 2), float(weights @ (weights @ margins) ** 2)
