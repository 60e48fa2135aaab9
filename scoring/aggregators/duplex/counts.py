"""How many items stand behind each figure, and the diagnostics, which are plain counts and quantiles."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from operator import attrgetter

import numpy as np

from scoring.aggregators.duplex.assessment import Assessment
from scoring.aggregators.duplex.columns import DELAYS, FIRST, RESPONSE, STOP, SUCCESS
from scoring.aggregators.duplex.figures import number
from scoring.aggregators.results import FINAL, OVERALL, Figure, ItemValue, Outstanding
from scoring.maths.duplex.diagnostics import Reaction
from scoring.maths.duplex.languages import Scenario
from scoring.maths.duplex.tallies import Span


@dataclass
class Count:
    items: int = 0
    penalised: int = 0
    outstanding: int = 0

    def add(self, other: "Count") -> None:
        self.items += other.items
        self.penalised += other.penalised
        self.outstanding += other.outstanding


Cells = Mapping[tuple[str, Scenario], Sequence[Assessment]]  # one team's, by language and scenario


def count_items(cells: Cells) -> dict[tuple[str, str], Count]:
    """Counts the items behind each of one team's figures, by scope and column key."""
    counts: dict[tuple[str, str], Count] = defaultdict(Count)
    for (language, scenario), assessments in cells.items():
        for count, keys in _cell_counts(scenario, assessments):
            for key in keys:
                counts[language, key].add(count)
                counts[OVERALL, key].add(count)
    return counts


def _cell_counts(scenario: Scenario, assessments: Sequence[Assessment]) -> Iterator[tuple[Count, list[str]]]:
    outcomes = [each.outcome for each in assessments]
    faults = sum(each.basis == "fault" for each in assessments)
    unlabelled = sum(each.basis == "nothing" for each in assessments)  # estimates are in the figure, and counted apart
    unmeasured = sum(not each.measured for each in assessments)
    decided = sum(outcome.success is not None for outcome in outcomes)
    left_out = sum(outcome.left_out for outcome in outcomes)
    yield Count(decided, faults, unlabelled), [FINAL, scenario.component, f"{scenario.key}_{SUCCESS}"]
    yield Count(decided + left_out, faults, unlabelled), [f"strict_{FINAL}", f"strict_{scenario.component}"]

    timed = {
        STOP: [bool(outcome.stop_intervals) for outcome in outcomes],
        RESPONSE: [bool(outcome.response_intervals) for outcome in outcomes],
        FIRST: [outcome.first_response_delay is not None for outcome in outcomes],
    }
    for key in DELAYS if scenario.has_latencies else [FIRST]:
        yield Count(sum(timed[key]), 0, unmeasured), [key, f"{scenario.key}_{key}"]
    any_delay = sum(map(any, zip(*timed.values(), strict=True)))
    yield Count(any_delay, 0, unmeasured), ["delay", "delay_score", "strict_delay_score"]


def list_outstanding(cells: Cells, label_dimension: str) -> list[Outstanding]:
    """An estimate stands in for a label, but the judge still owes that label."""
    counts: Counter[tuple[str, str, str]] = Counter()
    for (language, scenario), assessments in cells.items():
        counts[language, FIRST, "scorer"] += sum(not each.measured for each in assessments)
        if not scenario.tests_waiting:
            unlabelled = sum(each.basis in ("estimate", "nothing") for each in assessments)
            counts[language, label_dimension, "judge"] += unlabelled
    return [Outstanding(*key, count) for key, count in counts.items() if count]


@dataclass(frozen=True)
class Diagnostic:
    value: Callable[[Assessment], float | None]  # None where it says nothing of an item
    percentile: int | None = None  # of the values; by default, the percentage of them that are true

    def figure(self, assessments: Sequence[Assessment]) -> Figure:
        values = [value for value in map(self.value, assessments) if value is not None]
        if not values:
            return Figure(None)
        if self.percentile is None:
            return Figure(100 * sum(values) / len(values), len(values))
        return Figure(number(np.percentile(values, self.percentile)), len(values))


def _of_reaction(read: Callable[[Reaction], float | None], percentile: int | None = None) -> Diagnostic:
    return Diagnostic(lambda each: read(each.reaction) if each.reaction else None, percentile)


DIAGNOSTICS = {
    "early_interrupt_rate": Diagnostic(lambda each: None if each.request_end is None else bool(each.early)),
    "silent_rate": Diagnostic(lambda each: None if each.request_end is None else each.silent),
    "never_stopped": _of_reaction(lambda reaction: reaction.kind == "never_stopped"),
    "already_silent": _of_reaction(lambda reaction: reaction.kind == "already_silent"),
    "time_to_stop_median": _of_reaction(attrgetter("time_to_stop"), 50),
    "time_to_stop_p90": _of_reaction(attrgetter("time_to_stop"), 90),
    "time_to_respond_median": _of_reaction(attrgetter("time_to_respond"), 50),
    "time_to_respond_p90": _of_reaction(attrgetter("time_to_respond"), 90),
}


def diagnose(assessments: Sequence[Assessment], timed: dict[str, Figure] | None = None) -> dict[str, Figure]:
    """`timed` are the diagnostics of the same responses under other verdicts, which move only the last figure."""
    figures = timed or {key: diagnostic.figure(assessments) for key, diagnostic in DIAGNOSTICS.items()}
    estimated = sum(each.basis == "estimate" for each in assessments)
    return figures | {"estimated_labels": Figure(estimated, len(assessments))}


def item_values(team: str, item: str, scenario: Scenario, assessment: Assessment) -> Iterator[ItemValue]:
    outcome = assessment.outcome
    success = None if outcome.success is None else float(outcome.success)
    yield ItemValue(team, item, SUCCESS, success, fault=assessment.fault, outstanding=assessment.basis == "nothing")
    delays = {FIRST: outcome.first_response_delay}
    if scenario.has_latencies:
        delays |= {STOP: _mean_length(outcome.stop_intervals), RESPONSE: _mean_length(outcome.response_intervals)}
    for key, seconds in delays.items():
        yield ItemValue(team, item, key, seconds, outstanding=not assessment.measured)


def _mean_length(intervals: Sequence[Span]) -> float | None:
    return round(sum(end - start for start, end in intervals) / len(intervals), 6) if intervals else None
