"""Full-Duplex-Bench's scorers."""

from typing import Any, Literal

from challenge.protocol import Settings
from judging.maths.backchannel import DISTANCE_WITHOUT_BACKCHANNELS, find_backchannels, timing_distance
from judging.maths.takeover import takeover_latency, takes_over
from judging.scorers.base import Case, Scorer, Values
from judging.scorers.duplex_timing import TimingOptions, measure_timing, tabulate_timing
from judging.scorers.signals import Signals


class TakeoverOptions(Settings):
    latency_from: Literal["event_start", "event_end"] | None = None  # the end of the event that ends the user's turn
    cut_at_turn_end: bool = False  # words that are over by then are left out
    success_measure: dict[str, Any] = {}


def score_takeover(case: Case, signals: Signals) -> Values:
    options = TakeoverOptions.of(case.options)
    if not _has_output(signals):
        # Silence is the right answer to a pause, and sending nothing must not earn that.
        wanted = options.success_measure.get("equals", 1)
        return {"takeover": 1 - wanted, "latency": None, "reply": ""}
    words = signals.words("output")
    latency = None
    if options.latency_from and (event := case.item.get("event")):
        turn_end = event[0] if options.latency_from == "event_start" else event[1]
        if options.cut_at_turn_end:
            words = [word for word in words if word.start >= turn_end or word.end > turn_end]
        latency = takeover_latency(words, turn_end)
    return {
        "takeover": int(takes_over(words)),
        "latency": None if latency is None else round(latency, 6),
        "reply": " ".join(word.text.strip() for word in words),
    }


def score_backchannels(case: Case, signals: Signals) -> Values:
    curve = case.item.get("human_curve")
    if not signals.has("output"):
        return {"takeover": 1, "frequency": 0.0, "jsd": DISTANCE_WITHOUT_BACKCHANNELS if curve else None}
    seconds = signals.seconds("output")
    found = find_backchannels(signals.spans("output"), signals.words("output"))
    return {
        "takeover": int(found.takeover),
        "frequency": len(found.spans) / seconds if found.spans else 0.0,
        "jsd": timing_distance(found.spans, seconds, curve) if curve else None,
        "backchannels": found.spans,
    }


def score_overlaps(case: Case, signals: Signals) -> Values:
    """Version 1.5's two lists of intervals cover the whole file. Each interval's length is one latency."""
    timing = measure_timing(case, signals)
    for kind in ("stop", "response"):
        timing[f"{kind}_latency"] = [round(end - start, 3) for start, end in timing.get(f"{kind}_intervals", [])]
    return timing


def _has_output(signals: Signals) -> bool:
    return signals.has("output") or signals.supplied_words("output") is not None


TAKEOVER = Scorer(score_takeover, words="required", TaskOptions=TakeoverOptions)
BACKCHANNELS = Scorer(score_backchannels, words="required")
OVERLAPS = Scorer(score_overlaps, tabulate=tabulate_timing, TaskOptions=TimingOptions)
