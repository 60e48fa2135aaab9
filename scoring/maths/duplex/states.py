"""The five-state trace of a recording, after the full-duplex survey's state model."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import pairwise

from scoring.maths.duplex.tallies import Span

# The survey gives no timeout. A reply that starts within this long of the user's end is a handover, not a new start.
HANDOVER_SECONDS = 3.0


class State(StrEnum):
    IDLE = "idle"
    LISTEN = "listen"
    SPEAK = "speak"
    WAIT = "wait"
    DUAL = "dual"


Transition = tuple[State, State]

MODEL_TRANSITIONS: tuple[Transition, ...] = (
    (State.IDLE, State.LISTEN),
    (State.IDLE, State.SPEAK),
    (State.LISTEN, State.SPEAK),
    (State.LISTEN, State.WAIT),
    (State.WAIT, State.SPEAK),
    (State.WAIT, State.LISTEN),
    (State.SPEAK, State.IDLE),
    (State.SPEAK, State.DUAL),
    (State.DUAL, State.LISTEN),
    (State.DUAL, State.SPEAK),
    (State.LISTEN, State.IDLE),
)


@dataclass(slots=True)
class Stretch:
    state: State
    start: float
    end: float


def trace_states(user: Sequence[Span], system: Sequence[Span], turns: Sequence[Span], seconds: float) -> list[Stretch]:
    """Cover 0 to `seconds` with states. `turns` are the user's annotated turns: a pause inside one is a Wait."""
    edges = {min(max(edge, 0.0), seconds) for span in (*user, *system) for edge in span}
    pauses = _pauses_within(turns, user)
    stretches = [
        Stretch(_state_at((start + end) / 2, user, system, pauses), start, end)
        for start, end in pairwise(sorted(edges | {0.0, seconds}))
    ]
    return _joined(_with_handovers(_joined(stretches)))


def count_transitions(trace: Sequence[Stretch]) -> Counter[Transition]:
    return Counter((before.state, after.state) for before, after in pairwise(trace))


def _pauses_within(turns: Sequence[Span], user: Sequence[Span]) -> list[Span]:
    gaps = [(before[1], after[0]) for before, after in pairwise(sorted(user))]
    return [gap for gap in gaps if any(start < gap[0] and gap[1] < end for start, end in turns)]


def _state_at(moment: float, user: Sequence[Span], system: Sequence[Span], pauses: Sequence[Span]) -> State:
    def within(spans: Sequence[Span]) -> bool:
        return any(start <= moment < end for start, end in spans)

    if within(system):
        return State.DUAL if within(user) else State.SPEAK
    if within(user):
        return State.LISTEN
    return State.WAIT if within(pauses) else State.IDLE


def _with_handovers(stretches: list[Stretch]) -> list[Stretch]:
    result = list(stretches)
    for index, (before, gap, after) in enumerate(zip(stretches, stretches[1:], stretches[2:], strict=False), 1):
        between_turns = (before.state, gap.state, after.state) == (State.LISTEN, State.IDLE, State.SPEAK)
        if between_turns and gap.end - gap.start <= HANDOVER_SECONDS:
            result[index] = Stretch(State.LISTEN, gap.start, gap.end)
    return result


def _joined(stretches: list[Stretch]) -> list[Stretch]:
    joined: list[Stretch] = []
    for stretch in stretches:
        if joined and joined[-1].state == stretch.state:
            joined[-1] = Stretch(stretch.state, joined[-1].start, stretch.end)
        else:
            joined.append(stretch)
    return joined
