"""The duplex profile: a system's results in the vocabulary of the full-duplex survey's ontology."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from django.utils.translation import pgettext_lazy

from challenge.common.problems import Message
from challenge.models import Team
from judging.models import Measurement
from scoring.aggregators.duplex.options import WAITED, TaskRules
from scoring.aggregators.memory import collection_paused
from scoring.domain.duplex.records import Record
from scoring.domain.results_cache import remember_for_team
from scoring.maths.duplex.states import State, Stretch, Transition, count_transitions, trace_states

STANDARD_TURN, LATCHED_TURN = "T1-I1-R6", "T2-I1-R6"
LATCH_SECONDS = 0.2

ACID_CELLS = {
    STANDARD_TURN: Message("Standard turn"),
    LATCHED_TURN: Message("Latched turn"),
    "T3-I4-R2": Message("Barge-in"),
    "T3-I2-R1": Message("User backchannel"),
    "T3-I7-R5": Message("Third-party speech"),
    "T5-I6-R3": Message("Hesitation"),
}
AXES = {
    "T1": Message("Sequential"),
    "T2": Message("Latched"),
    "T3": Message("Overlap"),
    "T4": Message("Concurrent"),
    "T5": Message("Silence"),
    "I1": Message("Information"),
    "I2": Message("Backchannel"),
    "I3": Message("Repair"),
    "I4": Message("Floor claim"),
    "I5": Message("Floor yield"),
    "I6": Message("Disfluency"),
    "I7": Message("Third party"),
    "R1": Message("Keep talking"),
    "R2": Message("Stop talking"),
    "R3": Message("Keep waiting"),
    "R4": Message("Backchannel"),
    "R5": Message("Ignore it"),
    "R6": Message("Start a turn"),
}
STATES = {
    State.IDLE: pgettext_lazy("duplex state", "Idle"),
    State.LISTEN: pgettext_lazy("duplex state", "Listen"),
    State.WAIT: pgettext_lazy("duplex state", "Wait"),
    State.SPEAK: pgettext_lazy("duplex state", "Speak"),
    State.DUAL: pgettext_lazy("duplex state", "Dual"),
}
LEVELS = {
    "L0": Message("a module outside the language model decides"),
    "L1": Message("a predictor on the model's hidden state decides"),
    "L2": Message("decided in the token stream"),
    "L3": Message("decided in one representation of both speakers"),
}


@dataclass(frozen=True)
class CellResult:
    """A cell with no items is untested."""

    successes: int
    items: int

    @property
    def percent(self) -> float | None:
        return 100 * self.successes / self.items if self.items else None


@dataclass(frozen=True)
class StateSummary:
    transitions: Counter[Transition]
    seconds: dict[State, float]
    recordings: int


def score_acid_cells(records: Sequence[Record], rules: Mapping[str, TaskRules]) -> dict[str, CellResult]:
    """Counts the successes in each cell. A turn-taking cell with no scenario is scored on every item's first reply."""
    flags: dict[str, list[bool]] = {cell: [] for cell in ACID_CELLS}
    untagged = {STANDARD_TURN, LATCHED_TURN} - {each.cell for each in rules.values()}
    for record in records:
        task, found = rules[record.task], record.assessment
        if task.cell in flags and (found.outcome.success is not None or found.outcome.left_out):
            flags[task.cell].append(bool(found.outcome.success))
        if found.request_end is not None and task.success != WAITED:
            gap = -1.0 if found.onset is None else round(found.onset - found.request_end, 3)
            first_reply = {STANDARD_TURN: gap >= 0, LATCHED_TURN: 0 <= gap < LATCH_SECONDS}
            for cell in untagged:
                flags[cell].append(first_reply[cell])
    return {cell: CellResult(sum(found), len(found)) for cell, found in flags.items()}


def trace_of(values: Mapping[str, Any], segments: Sequence[Mapping[str, Any]] | None, seconds: float) -> list[Stretch]:
    turns = [(segment["start"], segment["end"]) for segment in segments or []]
    return trace_states(values["user_spans"], values["system_spans"], turns, seconds)


def summarise_states(team: Team) -> StateSummary:
    return remember_for_team(team, "states", lambda: _summarise_states(team))


@collection_paused()
def _summarise_states(team: Team) -> StateSummary:
    measured = Measurement.objects.filter(response__team=team, response__current=True, current=True)
    rows = measured.filter(values__has_keys=["user_spans", "system_spans"]).values_list(
        "values", "response__item__content__segments", "response__audio__output__seconds"
    )
    transitions: Counter[Transition] = Counter()
    seconds = dict.fromkeys(STATES, 0.0)
    for values, segments, length in rows:
        trace = trace_of(values, segments, float(length or 0))
        transitions.update(count_transitions(trace))
        for stretch in trace:
            seconds[stretch.state] += stretch.end - stretch.start
    return StateSummary(transitions, seconds, len(rows))
