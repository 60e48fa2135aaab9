"""Where in a recording its event lies: the interruption, backchannel, other speaker or pause that is being tested."""

from collections.abc import Sequence
from itertools import pairwise

from challenge.readers.duplex.options import ScenarioShape

Span = tuple[float, float]


def find_event(segments: Sequence[Span], words: Sequence[Span], shape: ScenarioShape) -> Span | None:
    if shape.event_segment is None:
        return longest_gap(words)
    if len(segments) < shape.segments:
        return None
    return _utterances(segments, shape.segments)[shape.event_segment]


def longest_gap(spans: Sequence[Span]) -> Span | None:
    gaps = [(before[1], after[0]) for before, after in pairwise(spans) if after[0] > before[1]]
    return max(gaps, key=lambda gap: gap[1] - gap[0], default=None)


def _utterances(segments: Sequence[Span], count: int) -> list[Span]:
    """An extra segment is an utterance annotated in two parts, so the closest neighbours are joined."""
    spans = list(segments)
    while len(spans) > count:
        index = min(range(len(spans) - 1), key=lambda index: spans[index + 1][0] - spans[index][1])
        spans[index : index + 2] = [(spans[index][0], spans[index + 1][1])]
    return spans
