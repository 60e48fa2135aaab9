"""The scorer "duplex-rules": a behaviour label estimated with no judge."""

from collections.abc import Sequence
from functools import cache

from challenge.common.problems import Message
from challenge.protocol.options import ProfileOptions
from judging.maths.behaviour import UNKNOWN, Comparison, Estimate, Output, estimate_behaviour
from judging.maths.likeness import Floats, Match, cepstra, match_sound
from judging.maths.timing import Span
from judging.scorers.base import Case, Scorer, Table, Values
from judging.scorers.signals import Signals


class RuleOptions(ProfileOptions):
    repeating_responds: bool = False  # saying the earlier answer again counts as a response to the event


def roles_to_transcribe(case: Case) -> tuple[str, ...]:
    """The judge input reads the transcripts made here, and with no annotation it needs the user's side too."""
    return ("output", "clean_output") + (() if case.item.get("segments") else ("input", "clean_input"))


def estimate_label(case: Case, signals: Signals) -> Values:
    if not signals.has("output"):
        return {}
    for role in filter(signals.has, roles_to_transcribe(case)):
        signals.known_words(role)
    comparison = _compare_with_clean(signals)
    if event := case.item.get("event"):
        repeating_responds = RuleOptions.of(case.options).repeating_responds
        estimate = estimate_behaviour(Span(*event), comparison, repeating_responds=repeating_responds)
    else:
        estimate = Estimate(UNKNOWN, Message("The item's annotation marks no event to react to."))
    return {"label": estimate.label, "reason": estimate.reason.to_json()}


def _compare_with_clean(signals: Signals) -> Comparison:
    output, clean = (
        Output(signals.spans(role), signals.known_words(role)) if signals.has(role) else Output([])
        for role in ("output", "clean_output")
    )

    @cache
    def reference() -> Floats:
        return cepstra(signals.samples("clean_output"), clean.speech)

    def match(stretch: Sequence[Span]) -> Match:
        return match_sound(cepstra(signals.samples("output"), stretch), reference())

    return Comparison(output, clean, match)


def tabulate_estimates(measured: Sequence[tuple[Case, Values]]) -> Table:
    items = []
    successes: dict[tuple[str, str], list[bool]] = {}
    for case, values in measured:
        reason = str(Message.from_json(values["reason"])) if values else None
        items.append({"estimated_label": values.get("label"), "estimate_reason": reason})
        if wanted := RuleOptions.of(case.options).success:
            successes.setdefault((case.language, case.task), []).append(values.get("label") == wanted)
    groups = {group: {"estimated_success": round(sum(met) / len(met), 4)} for group, met in successes.items()}
    return Table(items, groups)


RULES = Scorer(
    estimate_label,
    words="optional",
    transcribed=roles_to_transcribe,
    tabulate=tabulate_estimates,
    TaskOptions=RuleOptions,
)
