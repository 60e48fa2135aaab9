"""What was decided about one response, and why."""

from dataclasses import dataclass
from typing import Any

from challenge.common.problems import Message
from challenge.protocol import Level, Protocol, Text
from challenge.ui.tags.text import say
from judging.domain.verdicts import counting_verdicts, verdicts_of
from judging.models import Verdict
from scoring.aggregators.duplex.assessment import Assessment
from scoring.aggregators.duplex.options import label_dimension, task_rules
from scoring.domain.duplex.badges import Badge, behaviour_title, label_levels, label_title, outcome_badge
from scoring.domain.duplex.overrulings import can_be_labelled
from scoring.domain.duplex.timelines import Inspected
from scoring.views.forms.duplex import OverrulingForm


@dataclass(frozen=True)
class Opinion:
    """A verdict, or the rule-based estimate where `verdict` is None."""

    label: Text | str
    reason: Any
    counts: bool
    verdict: Verdict | None = None


@dataclass
class Finding:
    inspected: Inspected
    badge: Badge
    behaviour: Message | Text | str
    explanation: Message | Text | None
    opinions: list[Opinion]
    facts: list[tuple[Message | Text, str]]
    form: OverrulingForm | None


def describe(protocol: Protocol, inspected: Inspected) -> Finding:
    response, assessment, levels = inspected.response, inspected.record.assessment, label_levels(protocol)
    return Finding(
        inspected,
        outcome_badge(assessment),
        behaviour_title(assessment, levels),
        _explain(assessment, levels) or _criterion(protocol, inspected.record.task),
        _opinions(protocol, inspected, levels),
        _facts(protocol, inspected),
        OverrulingForm(protocol, response.pk, label=assessment.label) if can_be_labelled(response) else None,
    )


def _explain(assessment: Assessment, levels: dict[str, Level]) -> Message | Text | None:
    if assessment.basis == "fault":
        return Message("A missing or undecodable output counts as a failure.")
    if assessment.basis != "timing":
        return levels[assessment.label].text if assessment.label in levels else None
    if assessment.onset is None:
        return Message("The official wait rate leaves a silent output out. The strict score fails it.")
    times = {"onset": f"{assessment.onset:.2f}", "end": f"{assessment.request_end:.2f}"}
    return Message("The request ends at %(end)s s, and the system starts at %(onset)s s.", **times)


def _criterion(protocol: Protocol, task: str) -> Message | None:
    measure = task_rules(protocol)[task].success_measure
    if measure is None:
        return None
    dimension = protocol.find_dimension(measure.key)
    name = say(dimension.title) if dimension else measure.key
    return Message(
        "An item of this kind succeeds when “%(name)s” is %(value)s.", name=name, value=f"{measure.equals:g}"
    )


def _opinions(protocol: Protocol, inspected: Inspected, levels: dict[str, Level]) -> list[Opinion]:
    response, assessment, key = inspected.response, inspected.record.assessment, label_dimension(protocol)
    counting = counting_verdicts(response.team.challenge, responses=[response.pk]).get(response.pk)
    opinions = []
    for verdict in verdicts_of(response).exclude(status=Verdict.Status.SKIPPED).defer("prompt", "raw_reply"):
        scores = ", ".join(f"{say(protocol.dimension(name).title)} {score}" for name, score in verdict.scores.items())
        label = label_title(verdict.scores[key], levels) if key in verdict.scores else scores
        reason = verdict.problem or " ".join(verdict.reasons.values())
        is_overruling = verdict.source == Verdict.Source.OVERRULING
        counts = counting is not None and counting.id == verdict.pk
        opinions.append(
            Opinion(label, verdict.comment if is_overruling else reason or verdict.comment, counts, verdict)
        )
    if assessment.estimate:
        label = label_title(assessment.estimate, levels)
        opinions.append(Opinion(label, inspected.values.get("reason"), assessment.basis == "estimate"))
    return sorted(opinions, key=lambda opinion: not opinion.counts)


def _facts(protocol: Protocol, inspected: Inspected) -> list[tuple[Message | Text, str]]:
    assessment = inspected.record.assessment
    outcome, reaction = assessment.outcome, assessment.reaction
    seconds: dict[Message, list[float | None]] = {
        Message("First response delay"): [outcome.first_response_delay],
        Message("Stop latency"): [end - start for start, end in outcome.stop_intervals],
        Message("Response latency"): [end - start for start, end in outcome.response_intervals],
        Message("Time to stop"): [reaction.time_to_stop] if reaction else [],
        Message("Time to respond"): [reaction.time_to_respond] if reaction else [],
    }
    facts: list[tuple[Message | Text, str]] = [
        (title, ", ".join(f"{value:.3f} s" for value in values))
        for title, values in seconds.items()
        if values and None not in values
    ]
    for dimension in protocol.dimensions_of(inspected.record.task, "scorer"):
        if isinstance(value := inspected.values.get(dimension.key), int | float):
            facts.append((dimension.title, f"{round(value, 3):g}"))
    return facts
