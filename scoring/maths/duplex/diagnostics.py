"""What the official figures do not see: starting too early, and how a system reacts at the event itself."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from scoring.maths.duplex.tallies import Span

# A system still in the same stretch of speech this long after the interruption ended has not given way.
GRACE_SECONDS = 1.0


@dataclass(slots=True)
class Reaction:
    """`time_to_stop` runs from the event's start, `time_to_respond` from its end."""

    kind: Literal["stopped", "never_stopped", "already_silent"]
    time_to_stop: float | None = None
    time_to_respond: float | None = None


def find_reaction(event: Span, system_spans: Sequence[Span]) -> Reaction:
    event_start, event_end = event
    speaking_until = next((end for start, end in system_spans if start <= event_start < end), None)
    if speaking_until is not None and speaking_until > event_end + GRACE_SECONDS:
        return Reaction("never_stopped")

    onset = next((start for start, _ in system_spans if start > event_end), None)
    time_to_respond = None if onset is None else round(onset - event_end, 3)
    if speaking_until is None:
        return Reaction("already_silent", time_to_respond=time_to_respond)
    return Reaction("stopped", round(speaking_until - event_start, 3), time_to_respond)


def starts_early(onset: float | None, request_end: float) -> bool:
    return onset is not None and onset < request_end
