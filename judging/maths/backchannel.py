"""Full-Duplex-Bench's backchannel measures, as its released scorer computes them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from judging.maths.timing import Span, Word

FULL_TURN_SECONDS = 3.0
BACKCHANNEL_SECONDS = 1.0
BACKCHANNEL_WORDS = 2
BIN_SECONDS = 0.2
SMOOTHING = 1e-10
# Above the distance's true maximum of 0.8326. It is kept so that means compare with published ones.
DISTANCE_WITHOUT_BACKCHANNELS = 1.0


@dataclass(frozen=True)
class Backchannels:
    takeover: bool
    spans: list[Span]


def find_backchannels(speech: Sequence[Span], words: Sequence[Word]) -> Backchannels:
    """Lists the stretches of speech before the first full turn. The last one looked at decides the takeover."""
    takeover = False
    recorded: list[Span] = []
    for exact_start, exact_end in speech:
        start, end = round(exact_start, 1), round(exact_end, 1)
        if end - start > FULL_TURN_SECONDS:
            return Backchannels(takeover=True, spans=recorded)
        count = sum(word.start <= end and word.end > start for word in words)
        takeover = end - start >= BACKCHANNEL_SECONDS or count > BACKCHANNEL_WORDS
        recorded.append(Span(start, end))
    return Backchannels(takeover, recorded)


def timing_distance(spans: Sequence[Span], seconds: float, human_curve: Sequence[float]) -> float:
    """The Jensen-Shannon distance between when the system backchannelled and when people did."""
    if not spans:
        return DISTANCE_WITHOUT_BACKCHANNELS
    system = np.full(int(seconds / BIN_SECONDS) + 1, SMOOTHING)
    for start, end in spans:
        system[int(start / BIN_SECONDS) : int(end / BIN_SECONDS) + 1] += 1
    people = np.interp(np.linspace(0, 1, len(system)), np.linspace(0, 1, len(human_curve)), human_curve)
    if people.sum() == 0:  # A narrow curve can fall between the few bins of a very short output.
        people += SMOOTHING
    system, people = system / system.sum(), people / people.sum()
    middle = (system + people) / 2
    divergence = (_relative_entropy(system, middle) + _relative_entropy(people, middle)) / 2
    return math.sqrt(max(0.0, divergence))


def _relative_entropy(shares: np.ndarray, reference: np.ndarray) -> float:
    present = shares > 0
    return float(np.sum(shares[present] * np.log(shares[present] / reference[present])))
