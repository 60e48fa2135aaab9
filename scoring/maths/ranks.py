"""Ranks, and how far the evidence pins them down."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from scoring.maths.rounding import Number

ALPHA = 0.05


def rank(values: Mapping[str, Number]) -> dict[str, int]:
    """Highest first. Equal values share a rank and the next is skipped: 1, 2, 2, 4."""
    rising = sorted(values.values())
    return {name: 1 + len(rising) - bisect_right(rising, value) for name, value in values.items()}


def holm(p_values: Sequence[float], alpha: float = ALPHA) -> list[bool]:
    """Which tests hold, when the chance of any false finding among them all is kept to `alpha`."""
    holds = [False] * len(p_values)
    for passed, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        if p_values[index] > alpha / (len(p_values) - passed):
            break
        holds[index] = True
    return holds


def rank_ranges(names: Sequence[str], wins: Iterable[tuple[str, str]]) -> dict[str, tuple[int, int]]:
    """The best and worst rank of each system, given the (better, worse) pairs that clearly differ."""
    beaten: Counter[str] = Counter()
    beaten_by: Counter[str] = Counter()
    for better, worse in wins:
        beaten[better] += 1
        beaten_by[worse] += 1
    return {name: (1 + beaten_by[name], len(names) - beaten[name]) for name in names}
