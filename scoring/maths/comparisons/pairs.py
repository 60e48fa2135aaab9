"""Preference and CMOS tests: each pair's figure, the systems' strengths, order bias and agreement."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from annotation.maths.agreement import share_agreeing
from annotation.maths.alpha import ordinal_alpha
from annotation.maths.groups import mean_by, number_groups
from scoring.maths.comparisons.figures import (
    CMOS,
    PREFERENCE,
    OrderBias,
    PairFigures,
    Preferences,
    SystemFigures,
    TrialAgreement,
)
from scoring.maths.comparisons.strengths import NO_VARIANCE, Strengths, count_wins, find_unbeaten, fit_strengths
from scoring.maths.intervals import CONFIDENCE, Floats, Ids, estimate_mean, number
from scoring.maths.ranks import ALPHA, holm, rank, rank_ranges

CMOS_REACH = 3
RANKED_DIGITS = 8  # strengths that agree this far are equal

Lead = tuple[str, str, float | None]  # the system ahead, the one behind, and the p-value


@dataclass(frozen=True, slots=True)
class Choice:
    """One answer to two systems' replies, which are named in the order in which they were presented."""

    rater: Hashable
    item: Hashable
    first: str
    second: str
    value: float  # the second against the first: -1, 0 or 1 for a preference, and -3 to 3 for CMOS


@dataclass(frozen=True)
class MeanLead:
    value: float
    low: float | None = None
    high: float | None = None
    p_value: float | None = None


def compare_pairs(choices: Sequence[Choice], test: str = PREFERENCE, reach: float = CMOS_REACH) -> Preferences:
    """It needs at least one choice, and none of a system against itself. A CMOS runs from -`reach` to `reach`."""
    names = sorted({name for choice in choices for name in (choice.first, choice.second)})
    numbers = {name: index for index, name in enumerate(names)}
    first, second = np.array([(numbers[choice.first], numbers[choice.second]) for choice in choices]).T
    raters, items = number([choice.rater for choice in choices]), number([choice.item for choice in choices])
    leads = -np.array([choice.value for choice in choices], dtype=np.float64)  # of the side that came first
    results = (np.sign(leads) + 1) / 2
    strengths = fit_strengths(first, second, results, raters, items)

    wins, counts = count_wins(first, second, results), np.bincount(np.concatenate([first, second]))
    merits = np.round(strengths.values if strengths else wins.sum(axis=1) / counts, RANKED_DIGITS)
    if len(names) == 2:  # Then the pair's own figure decides, so that ranks never contradict it.
        merits = np.array([1, -1]) * np.sign(leads @ (second - first))
    order = np.argsort(-merits, kind="stable")
    places = np.argsort(order)

    signs = np.sign(places[second] - places[first])  # 1 where the pair's better system came first
    keys = np.minimum(places[first], places[second]) * len(names) + np.maximum(places[first], places[second])
    pairs = []
    by_key = np.argsort(keys, kind="stable")
    for rows in np.split(by_key, np.flatnonzero(np.diff(keys[by_key])) + 1):
        ahead, behind = (names[order[place]] for place in divmod(keys[rows[0]], len(names)))
        pairs.append(_pair(ahead, behind, signs[rows] * leads[rows], items[rows], raters[rows], test, reach))
    pairs = mark_clear(pairs)

    tests = _strength_leads(strengths, names, order) if strengths and len(names) > 2 else pair_leads(pairs, test)
    ranks = rank(dict(zip(names, merits.tolist(), strict=True))) if strengths or len(names) == 2 else {}
    ranges = settle_ranks(names, tests)
    systems = [
        SystemFigures(names[n], int(counts[n]), rank=ranks.get(names[n]), rank_range=ranges.get(names[n]))
        for n in order
    ]
    pair_ids = number_groups(keys)
    return Preferences(
        test,
        len(choices),
        int(raters.max()) + 1,
        int(items.max()) + 1,
        [_with_strength(each, strengths, numbers[each.system]) for each in systems] if strengths else systems,
        pairs,
        _agreement(pair_ids * (items.max() + 1) + items, raters, signs * leads),
        _order_bias(pair_ids, signs, 2 * results - 1, items, raters),
        [] if strengths else [names[n] for n in find_unbeaten(wins)],
    )


def mark_clear(pairs: list[PairFigures]) -> list[PairFigures]:
    holds = iter(holm([pair.p_value for pair in pairs if pair.p_value is not None]))
    return [pair if pair.p_value is None else replace(pair, clear=next(holds)) for pair in pairs]


def pair_leads(pairs: Sequence[PairFigures], test: str) -> list[Lead]:
    even = 0.5 if test == PREFERENCE else 0
    return [(p.first, p.second, p.p_value) if p.value > even else (p.second, p.first, p.p_value) for p in pairs]


def settle_ranks(names: Sequence[str], leads: Sequence[Lead]) -> dict[str, tuple[int, int]]:
    """Rank ranges from the leads that hold after Holm's correction. There are none while nothing can be tested."""
    tested = [(ahead, behind, p_value) for ahead, behind, p_value in leads if p_value is not None]
    holds = holm([p_value for _, _, p_value in tested])
    wins = [(ahead, behind) for (ahead, behind, _), clear in zip(tested, holds, strict=True) if clear]
    return rank_ranges(names, wins) if tested else {}


def _strength_leads(strengths: Strengths, names: list[str], order: Ids) -> list[Lead]:
    intervals = ((a, b, strengths.interval(a, less=b)) for a, b in combinations(order.tolist(), 2))
    return [(names[a], names[b], interval.p_value if interval else None) for a, b, interval in intervals]


def _with_strength(figures: SystemFigures, strengths: Strengths, system: int) -> SystemFigures:
    interval = strengths.interval(system)
    low, high = interval.bounds if interval else (None, None)
    return replace(figures, strength=float(strengths.values[system]), low=low, high=high)


def _pair(ahead: str, behind: str, leads: Floats, items: Ids, raters: Ids, test: str, reach: float) -> PairFigures:
    if test == CMOS:
        mean = measure_lead(leads, items, raters, reach)
    else:
        mean = _as_share(measure_lead(np.sign(leads), items, raters, 1))
    wins, ties, losses = (int(np.sum(np.sign(leads) == sign)) for sign in (1, 0, -1))
    return PairFigures(ahead, behind, wins, ties, losses, mean.value, mean.low, mean.high, mean.p_value)


def measure_lead(leads: Floats, items: Ids, raters: Ids, reach: float) -> MeanLead:
    """A mean of values from -`reach` to `reach`, tested against 0."""
    items, raters = number_groups(items), number_groups(raters)
    estimate = estimate_mean(leads, items, raters, by_item=False)
    value, interval = float(estimate.value), estimate.interval()
    if interval is None:
        return MeanLead(value)
    if interval.standard_error**2 >= NO_VARIANCE:
        low, high = interval.bounds
        return MeanLead(value, max(low, -reach), min(high, reach), interval.p_value)
    # Answers that do not vary would give an interval of no width, however few they are. So count only as many as there
    # are raters or items, and ask what share of other answers could have stayed unseen among those.
    count = int(min(items.max(), raters.max())) + 1
    unseen = 1 - ((1 - CONFIDENCE) / 2) ** (1 / count)
    is_unanimous = bool(np.all(leads * value > 0))
    p_value = min(2 * 0.5**count, 1) if is_unanimous else 1
    return MeanLead(value, value - unseen * (reach + value), value + unseen * (reach - value), p_value)


def _as_share(mean: MeanLead) -> MeanLead:
    low, high = (None if end is None else (end + 1) / 2 for end in (mean.low, mean.high))
    return MeanLead((mean.value + 1) / 2, low, high, mean.p_value)


def _order_bias(pairs: Ids, signs: Ids, leads: Floats, items: Ids, raters: Ids) -> OrderBias:
    """Fits lead = bias + sign x the pair's own lead. Each answer's part in the bias then gives its interval."""
    first_wins = (float(leads.mean()) + 1) / 2
    weights = 1 - signs * mean_by(pairs, signs)[pairs]
    if not weights.any():
        return OrderBias(first_wins)
    bias = float(weights @ leads / weights.sum())
    residuals = leads - bias - signs * mean_by(pairs, signs * (leads - bias))[pairs]
    used = weights > 0
    parts = bias + residuals[used] * weights[used] / weights[used].mean()
    mean = _as_share(measure_lead(parts, items[used], raters[used], 1))
    return OrderBias(first_wins, (bias + 1) / 2, mean.low, mean.high, mean.p_value is not None and mean.p_value < ALPHA)


def _agreement(trials: Ids, raters: Ids, leads: Floats) -> TrialAgreement:
    """Which system of a pair counts as the first is arbitrary, so alpha takes each trial from both sides."""
    trials = number_groups(trials)
    _, firsts = np.unique(trials * (raters.max() + 1) + raters, return_index=True)  # Nobody agrees with themselves.
    trials, leads = trials[firsts], leads[firsts]
    alpha = ordinal_alpha(np.concatenate([trials, trials + trials.max() + 1]), np.concatenate([leads, -leads]))
    exact = share_agreeing(trials, number_groups(leads), within=0)
    return TrialAgreement(int(np.sum(np.bincount(trials) > 1)), alpha, exact)
