"""Each item's contribution to a scenario's figures. Every figure is a total over a count, so items simply add up."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from scoring.maths.equation2 import Floats

Span = tuple[float, float]


class Tally(IntEnum):
    """Positions on the last axis of an array of tallies."""

    SUCCESSES = 0
    DECIDED = 1
    LEFT_OUT = 2
    STOP_SECONDS = 3
    STOPS = 4
    RESPONSE_SECONDS = 5
    RESPONSES = 6
    FIRST_DELAY_SECONDS = 7
    FIRST_DELAYS = 8


@dataclass(slots=True)
class Outcome:
    """What one system did on one item.

    `success` is None where it is not known. `left_out` marks the case that the official rules drop and the strict
    score fails: a silent output in a scenario that tests waiting.
    """

    success: bool | None = None
    left_out: bool = False
    stop_intervals: Sequence[Span] = ()
    response_intervals: Sequence[Span] = ()
    first_response_delay: float | None = None


def tally(outcome: Outcome) -> tuple[float, ...]:
    """One item's tallies, in the order of `Tally`."""
    return (
        outcome.success is True,
        outcome.success is not None,
        outcome.left_out,
        sum(end - start for start, end in outcome.stop_intervals),
        len(outcome.stop_intervals),
        sum(end - start for start, end in outcome.response_intervals),
        len(outcome.response_intervals),
        outcome.first_response_delay or 0.0,
        outcome.first_response_delay is not None,
    )


def tally_items(outcomes: list[list[Outcome]]) -> Floats:
    """An array of item by team by tally, from each item's outcomes for all teams."""
    return np.array([[tally(outcome) for outcome in item] for item in outcomes], dtype=float)
