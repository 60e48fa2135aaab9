"""The rule by which ITU-R BS.1534 screens the listeners of a MUSHRA test."""

from collections import Counter
from collections.abc import Hashable, Iterable
from typing import TypeVar

LEAST_REFERENCE_SCORE = 90
MOST_MISSED_PERCENT = 15

Rater = TypeVar("Rater", bound=Hashable)


def screen_listeners(reference_scores: Iterable[tuple[Rater, float]]) -> dict[Rater, tuple[int, int]]:
    """Takes each score of the hidden reference with its rater. Gives those who fail, with their misses and trials."""
    trials: Counter[Rater] = Counter()
    misses: Counter[Rater] = Counter()
    for rater, score in reference_scores:
        trials[rater] += 1
        misses[rater] += score < LEAST_REFERENCE_SCORE
    return {
        rater: (misses[rater], count)
        for rater, count in trials.items()
        if 100 * misses[rater] > MOST_MISSED_PERCENT * count
    }
