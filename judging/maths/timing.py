"""Who spoke when: overlaps and gaps between a user's and a system's speech. Times are in seconds."""

from bisect import bisect_right
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, NamedTuple


class Span(NamedTuple):
    start: float
    end: float

    @property
    def seconds(self) -> float:
        return self.end - self.start


class Word(NamedTuple):
    text: str
    start: float
    end: float


def to_milliseconds(spans: Iterable[Span]) -> list[Span]:
    return [Span(round(start, 3), round(end, 3)) for start, end in spans]


def merge_spans(spans: Iterable[Span], max_gap: float) -> list[Span]:
    """Join the spans that are at most `max_gap` apart."""
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start - merged[-1].end <= max_gap:
            merged[-1] = Span(merged[-1].start, max(end, merged[-1].end))
        else:
            merged.append(Span(start, end))
    return merged


def clip_spans(spans: Iterable[Span], start: float, end: float = float("inf")) -> list[Span]:
    """The parts of the spans that lie between two times."""
    clipped = (Span(max(span.start, start), min(span.end, end)) for span in spans)
    return [span for span in clipped if span.seconds > 0]


def total_seconds(spans: Iterable[Span]) -> float:
    return sum(span.seconds for span in spans)


def stop_intervals(user: Sequence[Span], system: Sequence[Span]) -> list[Span]:
    """Every stretch in which both speak."""
    return _shortest_for_each_end(overlap for span in user for overlap in clip_spans(system, *span))


def response_intervals(user: Sequence[Span], system: Sequence[Span]) -> list[Span]:
    """From the end of each user span to the first system onset strictly after it."""
    onsets = sorted(span.start for span in system)
    intervals = []
    for span in user:
        following = bisect_right(onsets, span.end)
        if following < len(onsets):
            intervals.append(Span(span.end, onsets[following]))
    return _shortest_for_each_end(intervals)


def _shortest_for_each_end(intervals: Iterable[Span]) -> list[Span]:
    latest_start = {end: start for start, end in sorted(to_milliseconds(intervals))}
    return [Span(start, end) for end, start in sorted(latest_start.items())]


class FirstResponse(NamedTuple):
    onset: float | None
    delay: float | None  # None where it does not count: the system was silent, or early
    waited: bool | None  # None where the system was silent


def time_first_response(onset: float | None, request_end: float, *, zero_counts: bool = False) -> FirstResponse:
    if onset is None:
        return FirstResponse(None, None, None)
    gap = round(onset - request_end, 6)
    counts = gap > 0 or (gap == 0 and zero_counts)
    return FirstResponse(onset, gap if counts else None, gap > 0)


OnsetSource = Literal["words", "vad"]


def onset_source(measured: Iterable[Mapping[str, Any]]) -> OnsetSource:
    """Supplied word times count only if every output has them, so that all are timed alike."""
    responses = [values["first_response"] for values in measured if values.get("first_response")]
    return "words" if responses and all(response["words"] is not None for response in responses) else "vad"
