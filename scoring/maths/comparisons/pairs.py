"""Preference and CMOS tests: each pair's figure, the systems' strengths, order bias and agreement."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import TypeVar

import numpy as np

from annotation.maths.agreement import share_agreeing
from annotation.maths.alpha import ordinal_alpha
from annotation.maths.groups import mean_by, number_groups
from annotation.maths.methods import CMOS, CMOS_REACH, PREFERENCE
from scoring.maths.comparisons.figures import (
    Contrast,
    OrderBias,
    PairFigures,
    Preferences,
    SystemFigures,
    TrialAgreement,
)
from scoring.maths.comparisons.strengths import (
    NO_VARIANCE,
    Strengths,
    count_meetings,
    count_wins,
    find_unbeaten,
    fit_margins,
    fit_strengths,
)
from scoring.maths.intervals import CONFIDENCE, Floats, Ids, estimate_mean, number
from scoring.maths.ranks import ALPHA, holm, rank, rank_ranges

RANKED_DIGITS = 8  # strengths that agree this far are equal

Tested = TypeVar("Tested", PairFigures, Contrast)


@dataclass(frozen=True, slots=True)
class Choice:
    """One answer to two systems' replies, which are named in the order in which they were presented."""

    rater: Hashable
    item: Hashable
    first: str
    second: str
    value: float  # the second against the first: -1, 0 or 1 for a preference, and -3 to 3 for CMOS


@dataclass(frozen=True)
class Mean:
    value: float
    low: float | None = None
    high: float | None = None
    p_value: float | None = None


def compare_pairs(choices: Sequence[Choice], method: str = PREFERENCE, reach: float = CMOS_REACH) -> Preferences:
    """It needs at least one choice, and none of a system against itself. A CMOS runs from -`reach` to `reach`."""
    names = sorted({name for choice in choices for name in (choice.first, choice.second)})
    numbers = {name: index for index, name in enumerate(names)}
    first, second = np.array([(numbers[choice.first], numbers[choice.second]) for choice in choices]).T
    raters, items = number([choice.rater for choice in choices]), number([choice.item for choice in choices])
    margins = -np.array([choice.value for choice in choices], dtype=np.float64)  # of the side that came first
    results = (np.sign(margins) + 1) / 2
    wins, counts = count_wins(first, second, results), np.bincount(np.concatenate([first, second]))
    if method == CMOS:  # By wins alone, many narrow ones would outrank a higher CMOS.
        strengths, links = fit_margins(first, second, margins, raters, items), count_meetings(first, second)
    else:
        strengths, links = fit_strengths(first, second, results, raters, items), wins

    merits = np.round(strengths.values if strengths else wins.sum(axis=1) / counts, RANKED_DIGITS)
    order = np.argsort(-merits, kind="stable")
    places = np.argsort(order)

    signs = np.sign(places[second] - places[first])  # 1 where the pair's better system came first
    keys = np.minimum(places[first], places[second]) * len(names) + np.maximum(places[first], places[second])
    pairs = []
    by_key = np.argsort(keys, kind="stable")
    for rows in np.split(by_key, np.flatnonzero(np.diff(keys[by_key])) + 1):
        ahead, behind = (names[order[place]] for place in divmod(keys[rows[0]], len(names)))
        pairs.append(_pair(ahead, behind, signs[rows] * margins[rows], items[rows], raters[rows], method, reach))
    pairs = mark_clear(pairs)

    tested = _strength_contrasts(strengths, names, order, pairs, method) if strengths else pair_contrasts(pairs, method)
    ranks = rank(dict(zip(names, merits.tolist(), strict=True))) if strengths else {}
    ranges = settle_ranks(names, tested)
    systems = [
        SystemFigures(names[n], int(counts[n]), rank=ranks.get(names[n]), rank_range=ranges.get(names[n]))
        for n in order
    ]
    pair_ids = number_groups(keys)
    return Preferences(
        method,
        len(choices),
        int(raters.max()) + 1,
        int(items.max()) + 1,
        [_with_strength(each, strengths, numbers[each.system]) for each in systems] if strengths else systems,
        pairs,
        tested,
        _agreement(pair_ids * (items.max() + 1) + items, raters, signs * margins),
        _order_bias(pair_ids, signs, 2 * results - 1, items, raters),
        [] if strengths else [names[n] for n in find_unbeaten(links)],
    )


def mark_clear(tests: list[Tested]) -> list[Tested]:
    holds = iter(holm([each.p_value for each in tests if each.p_value is not None]))
    return [each if each.p_value is None else replace(each, clear=next(holds)) for each in tests]


def pair_contrasts(pairs: Sequence[PairFigures], method: str) -> list[Contrast]:
    even = 0.5 if method == PREFERENCE else 0
    return [
        Contrast(p.first, p.second, p.value - even, low, high, p.p_value, p.clear)
        for p in pairs
        for low, high in [[None if end is None else end - even for end in (p.low, p.high)]]
    ]


def settle_ranks(names: Sequence[str], contrasts: Sequence[Contrast]) -> dict[str, tuple[int, int]]:
    """There are no rank ranges while nothing can be tested."""
    wins = [
        (each.first, each.second) if each.value > 0 else (each.second, each.first) for each in contrasts if each.clear
    ]
    return rank_ranges(names, wins) if any(each.p_value is not None for each in contrasts) else {}


def _strength_contrasts(
    strengths: Strengths, names: list[str], order: Ids, pairs: list[PairFigures], method: str
) -> list[Contrast]:
    contrasts = []
    for ahead, behind in combinations(order.tolist(), 2):
        interval = strengths.interval(ahead, less=behind)
        tested = (*interval.bounds, interval.p_value) if interval else (None, None, None)
        value = float(strengths.values[ahead] - strengths.values[behind])
        contrasts.append(Contrast(names[ahead], names[behind], value, *tested))
    if len(names) == 2:  # The pair's own test decides, so that the rank ranges never contradict it.
        (own,) = pair_contrasts(pairs, method)
        contrasts = [replace(contrasts[0], p_value=own.p_value)]
    return mark_clear(contrasts)


def _with_strength(figures: SystemFigures, strengths: Strengths, system: int) -> SystemFigures:
    interval = strengths.interval(system)
    low, high = interval.bounds if interval else (None, None)
    return replace(figures, strength=float(strengths.values[system]), low=low, high=high)


def _pair(ahead: str, behind: str, margins: Floats, items: Ids, raters: Ids, method: str, reach: float) -> PairFigures:
    if method == CMOS:
        mean = measure_mean(margins, items, raters, reach)
    else:
        mean = _as_share(measure_mean(np.sign(margins), items, raters, 1))
    wins, ties, losses = (int(np.sum(np.sign(margins) == sign)) for sign in (1, 0, -1))
    return PairFigures(ahead, behind, wins, ties, losses, mean.value, mean.low, mean.high, mean.p_value)


def measure_mean(margins: Floats, items: Ids, raters: Ids, reach: float) -> Mean:
    """A mean of values from -`reach` to `reach`, tested against 0."""
    items, raters = number_groups(items), number_groups(raters)
    estimate = estimate_mean(margins, items, raters, by_item=False)
    value, interval = float(estimate.value), estimate.interval()
    if interval is None:
        return Mean(value)
    if interval.standard_error**2 >= NO_VARIANCE:
        low, high = interval.bounds
        return Mean(value, max(low, -reach), min(high, reach), interval.p_value)
    # Answers that do not vary would give an interval of no width, however few they are. So count only as many as there
    # are raters or items, and ask what share of other answers could have stayed unseen among those.
    count = int(min(items.max(), raters.max())) + 1
    unseen = 1 - ((1 - CONFIDENCE) / 2) ** (1 / count)
    is_unanimous = bool(np.all(margins * value > 0))
    p_value = min(2 * 0.5**count, 1) if is_unanimous else 1
    return Mean(value, value - unseen * (reach + value), value + unseen * (reach - value), p_value)


def _as_share(mean: Mean) -> Mean:
    low, high = (None if end is None else (end + 1) / 2 for end in (mean.low, mean.high))
    return Mean((mean.value + 1) / 2, low, high, mean.p_value)


def _order_bias(pairs: Ids, signs: Ids, margins: Floats, items: Ids, raters: Ids) -> OrderBias:
    """Fits margin = bias + sign x the pair's own margin. Each answer's part in the bias then gives its interval."""
    first_wins = (float(margins.mean()) + 1) / 2
    weights = 1 - signs * mean_by(pairs, signs)[pairs]
    if not weights.any():
        return OrderBias(first_wins)
    bias = float(weights @ margins / weights.sum())
    residuals = margins - bias - signs * mean_by(pairs, signs * (margins - bias))[pairs]
    used = weights > 0
    parts = bias + residuals[used] * weights[used] / weights[used].mean()
    mean = _as_share(measure_mean(parts, items[used], raters[used], 1))
    return OrderBias(first_wins, (bias + 1) / 2, mean.low, mean.high, mean.p_value is not None and mean.p_value < ALPHA)


def _agreement(trials: Ids, raters: Ids, margins: Floats) -> TrialAgreement:
    """Which system of a pair counts as the first is arbitrary, so alpha takes each trial from both sides."""
    trials = number_groups(trials)
    _, firsts = np.unique(trials * (raters.max() + 1) + raters, return_index=True)  # Nobody agrees with themselves.
    trials, margins = trials[firsts], margins[firsts]
    alpha = ordinal_alpha(np.concatenate([trials, trials + trials.max() + 1]), np.concatenate([margins, -margins]))
    exact = share_agreeing(trials, number_groups(margins), within=0)
    return TrialAgreement(int(np.sum(np.bincount(trials) > 1)), alpha, exact)
