"""What the evidence says about each response: the one place that decides success or failure."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal

from challenge.protocol import Protocol
from judging.maths.timing import OnsetSource, onset_source
from scoring.aggregators.duplex.options import WAITED, TaskRules, label_dimension, task_rules
from scoring.aggregators.snapshot import Snapshot
from scoring.maths.duplex.diagnostics import Reaction, find_reaction, starts_early
from scoring.maths.duplex.tallies import Outcome

Basis = Literal["fault", "verdict", "estimate", "timing", "measure", "nothing"]
Decision = tuple[bool | None, Basis]


@dataclass(slots=True)
class Assessment:
    outcome: Outcome
    basis: Basis  # what decided the outcome; "nothing" while it is outstanding, or where no success is defined
    measured: bool = False
    fault: str = ""
    label: str | None = None  # the one in force, be it a verdict or an estimate
    estimate: str | None = None
    onset: float | None = None
    request_end: float | None = None
    reaction: Reaction | None = None
    unjudged: Decision = (None, "nothing")  # what the outcome would be with no verdict

    @property
    def early(self) -> bool | None:
        return None if self.request_end is None else starts_early(self.onset, self.request_end)

    @property
    def silent(self) -> bool:
        return self.request_end is not None and self.onset is None

    @property
    def never_stopped(self) -> bool:
        return self.reaction is not None and self.reaction.kind == "never_stopped"

    @property
    def disputed(self) -> bool:
        return self.basis == "verdict" and self.estimate not in (None, self.label)


def assess(
    rules: TaskRules, faults: Collection[str], verdict: str | None, values: Mapping[str, Any], source: OnsetSource
) -> Assessment:
    """`values` are those of all the response's scorers. A verdict goes before the rule-based estimate."""
    if faults:
        return Assessment(Outcome(success=False), "fault", measured=True, fault=next(iter(faults)))

    first = (values.get("first_response") or {}).get(source) or {}
    estimate = values.get("label")
    unjudged = _decide(rules, estimate, first, values)
    success, basis = _judge(rules, verdict, unjudged)
    timed = rules.has_latencies and "stop_intervals" in values
    event = values.get("event") if rules.is_interruption and "system_spans" in values else None
    outcome = Outcome(
        success=success,
        left_out=basis == "timing" and success is None,
        stop_intervals=values["stop_intervals"] if timed else (),
        response_intervals=values["response_intervals"] if timed else (),
        first_response_delay=first.get("delay"),
    )
    return Assessment(
        outcome,
        basis,
        measured="system_spans" in values,
        label=verdict or estimate,
        estimate=estimate,
        onset=first.get("onset"),
        request_end=values.get("request_end"),
        reaction=find_reaction(event, values["system_spans"]) if event else None,
        unjudged=unjudged,
    )


def reassess(rules: TaskRules, before: Assessment, verdict: str | None) -> Assessment:
    """What `assess` gives for the same response with another verdict."""
    if before.basis == "fault":
        return before
    success, basis = _judge(rules, verdict, before.unjudged)
    outcome = replace(before.outcome, success=success)
    return replace(before, outcome=outcome, basis=basis, label=verdict or before.estimate)


def _judge(rules: TaskRules, verdict: str | None, unjudged: Decision) -> Decision:
    if rules.wanted_label and verdict and unjudged[1] != "timing":
        return verdict == rules.wanted_label, "verdict"
    return unjudged


def _decide(rules: TaskRules, estimate: str | None, first: Mapping[str, Any], values: Mapping[str, Any]) -> Decision:
    if rules.success == WAITED and first:
        return first["waited"], "timing"
    if rules.wanted_label and estimate:
        return estimate == rules.wanted_label, "estimate"
    if rules.success_measure and values.get(rules.success_measure.key) is not None:
        return values[rules.success_measure.key] == rules.success_measure.equals, "measure"
    return None, "nothing"


def assess_responses(protocol: Protocol, snapshot: Snapshot, source: OnsetSource) -> dict[str, dict[str, Assessment]]:
    """By team, then by item. Teams without a submission are absent."""
    rules, dimension = task_rules(protocol), label_dimension(protocol)
    item_rules = {item.id: rules[item.task] for item in snapshot.items}
    verdicts, measured = snapshot.official_scores(), snapshot.measured_values()
    by_team: dict[str, dict[str, Assessment]] = {}
    for response in snapshot.responses:
        key = (response.team, response.item)
        verdict = verdicts.get(key, {}).get(dimension)
        assessment = assess(item_rules[response.item], response.faults, verdict, measured.get(key, {}), source)
        by_team.setdefault(response.team, {})[response.item] = assessment
    return by_team


def assess_snapshot(protocol: Protocol, snapshot: Snapshot) -> dict[str, dict[str, Assessment]]:
    """Like `assess_responses`, with onsets timed as all the snapshot's teams together allow."""
    return assess_responses(protocol, snapshot, onset_source(snapshot.measured_values().values()))
