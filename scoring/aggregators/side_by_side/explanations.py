"""What the figures of a side-by-side test mean, in plain words."""

from annotation.maths.methods import CMOS, MUSHRA, PREFERENCE
from challenge.common.problems import Message
from scoring.aggregators.results import Note
from scoring.aggregators.side_by_side.groups import ComparisonResults
from scoring.aggregators.snapshot import ABANDONED, COMPLETE, DECLARED, RUNNING, TieBreak
from scoring.maths.comparisons.figures import Preferences

MOST_NAMED = 10
STRENGTH_UNITS = {
    PREFERENCE: Message(
        "Strengths are Bradley-Terry's, and average 0. A team that is 0.4 ahead of another wins 60% of their trials, "
        "and one that is 1.1 ahead 75%."
    ),
    CMOS: Message("Strengths are in CMOS points, fitted to all pairs, and average 0."),
}


def describe_outcome(found: Preferences) -> list[Message]:
    """Names each clear contrast while they are few, and otherwise counts them."""
    if not found.contrasts:
        return []
    if all(contrast.p_value is None for contrast in found.contrasts):
        return [Message("Nothing can be said to differ yet: that takes two raters and two items.")]
    clear = [contrast for contrast in found.contrasts if contrast.clear]
    if not clear:
        return [Message("No system is clearly preferred to another: chance could explain their order.")]
    if len(found.contrasts) > MOST_NAMED:
        return [
            Message("Pairs that clearly differ: %(count)s of %(pairs)s.", count=len(clear), pairs=len(found.contrasts))
        ]
    words = [
        Message("%(better)s is clearly preferred to %(worse)s.", better=better, worse=worse)
        for contrast in clear
        for better, worse in [
            (contrast.first, contrast.second) if contrast.value > 0 else (contrast.second, contrast.first)
        ]
    ]
    return words + [
        Message("%(first)s and %(second)s do not clearly differ.", first=contrast.first, second=contrast.second)
        for contrast in found.contrasts
        if not contrast.clear
    ]


def describe_doubts(found: Preferences) -> list[Note]:
    """How far the answers can be trusted."""
    notes = []
    if found.unbeaten:
        notes.append(Note(why_no_strengths(found), warning=True))
    if order := found.order:
        first = Message("The side that came first won %(share)s of the time.", share=_percent(order.first_wins))
        if order.balanced is None:
            verdict = Message("No pair came in both orders, so a bias cannot be told from a real preference.")
        elif order.clear:
            verdict = Message(
                "That is a clear order bias: with both orders weighted alike it wins %(share)s (%(low)s to %(high)s).",
                share=_percent(order.balanced),
                low=_percent(order.low),
                high=_percent(order.high),
            )
        else:
            verdict = Message("No order bias is clear.")
        message = Message("%(share)s %(verdict)s", share=first, verdict=verdict)
        notes.append(Note(message, warning=order.clear or order.balanced is None))
    return [*notes, Note(_describe_agreement(found))]


def describe_progress(found: ComparisonResults) -> list[Note]:
    """Where a test departs from its plan."""
    test, notes = found.comparison, []
    counts = {"answered": test.answered, "wanted": test.wanted}
    if test.tie_break:
        notes += _describe_tie_break(test.tie_break, counts)
    elif test.answered < test.wanted and test.closed:
        message = Message(
            "It was closed after %(answered)s of %(wanted)s planned answers. Stopping when a result pleases makes "
            "false findings likelier than the intervals say.",
            **counts,
        )
        notes.append(Note(message, warning=True))
    elif test.answered < test.wanted:
        notes.append(Note(Message("Provisional: %(answered)s of %(wanted)s planned answers are in.", **counts), True))
    if test.lost_trials:
        message = Message("Planned trials that were excluded or lost a reply: %(count)s.", count=test.lost_trials)
        notes.append(Note(message, warning=True))
    if test.missing_replies:
        message = Message(
            "A missing or faulty reply is in no trial, so it costs its team nothing: %(teams)s.",
            teams=", ".join(f"{team} ({count})" for team, count in sorted(test.missing_replies.items())),
        )
        notes.append(Note(message, warning=True))
    if found.failing_raters:
        message = Message(
            "Raters who fail MUSHRA's screening, and whose scores still count: %(count)s.", count=found.failing_raters
        )
        notes.append(Note(message, warning=True))
    return notes


def _describe_tie_break(tie_break: TieBreak, counts: dict[str, int]) -> list[Note]:
    states = {
        RUNNING: Message(
            "%(answered)s of %(wanted)s planned answers are in. Nobody sees who leads until all of them are.", **counts
        ),
        COMPLETE: Message("All %(wanted)s planned answers are in. The outcome has yet to be declared.", **counts),
        DECLARED: Message("The outcome rests on the %(wanted)s answers that were fixed beforehand.", **counts),
        ABANDONED: Message("It was abandoned after %(answered)s of %(wanted)s answers, and has no outcome.", **counts),
    }
    notes = [Note(states[tie_break.state])]
    if tie_break.repeats:
        message = Message(
            "It repeats tie-break %(numbers)s. Each repeat is another chance of a false finding.",
            numbers=", ".join(map(str, tie_break.repeats)),
        )
        notes.append(Note(message, warning=True))
    if tie_break.lapsed:
        message = Message(
            "Answers that were excluded, or whose replies were replaced, after the outcome was declared: %(count)s. "
            "The outcome still includes them.",
            count=tie_break.lapsed,
        )
        notes.append(Note(message, warning=True))
    return notes


def why_no_strengths(found: Preferences) -> Message:
    unbeaten = set(found.unbeaten)
    names = ", ".join(found.unbeaten[:MOST_NAMED]) + ("…" if len(unbeaten) > MOST_NAMED else "")
    if any((pair.first in unbeaten) != (pair.second in unbeaten) for pair in found.pairs):
        return Message(
            "There are no strengths, because %(systems)s never lost or tied against the rest. Read the pairs instead.",
            systems=names,
        )
    return Message(
        "There are no strengths, because %(systems)s never met the rest. Read the pairs instead.", systems=names
    )


def _describe_agreement(found: Preferences) -> Message:
    agreement = found.agreement
    if not agreement.shared:
        return Message("No two raters had the same trial, so their agreement is unknown.")
    alpha = "–" if agreement.alpha is None else f"{agreement.alpha:z.2f}"
    if found.method == MUSHRA:
        return Message("Agreement on the systems' clips: Krippendorff's alpha is %(alpha)s.", alpha=alpha)
    return Message(
        "Two raters of one trial gave the same answer %(share)s of the time, and Krippendorff's alpha is %(alpha)s.",
        share=_percent(agreement.exact),
        alpha=alpha,
    )


def _percent(share: float | None) -> str:
    return "–" if share is None else f"{share:.1%}"
