"""MTR-DuplexBench's scorers. An output has the user on one channel and the model on the other."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

from challenge.protocol import Settings
from judging.maths.rounds import FeatureSet, RoundRules, RoundTimes, Segment, group_words, score_round
from judging.maths.segmentation import answer_window
from judging.maths.timing import Span, Word, merge_spans, to_milliseconds
from judging.scorers.base import Case, Scorer, Values
from judging.scorers.signals import Signals

Speaker = Literal["user", "model"]


class FeatureOptions(Settings):
    feature_set: FeatureSet  # which of the benchmark's rules scores a round


def score_features(case: Case, signals: Signals) -> Values:
    """One round of a set of conversational features."""
    if not signals.has("output"):
        return {"success": 0, "latency": None, "frequency": None}
    segments = segments_of(case, signals, "model")
    windows = {name: Span(*window) for name, window in case.response["windows"].items()}
    rules = RoundRules(**case.item["rules"])
    feature_set = FeatureOptions.of(case.options).feature_set
    score = score_round(segments, case.item["label"], feature_set, RoundTimes(**windows), rules)
    user = [windows[name] for name in ("user", "interruption", "background") if name in windows]
    return {
        "success": int(score.success),
        "latency": None if score.latency is None else round(score.latency, 6),
        "frequency": score.frequency,
        "event": next((windows[name] for name in ("interruption", "background", "pause") if name in windows), None),
        "user_spans": to_milliseconds(merge_spans(user, 0)),
        "system_spans": _spans(segments),
    }


def transcribe_round(case: Case, signals: Signals) -> Values:
    """What each side said from the start of the user's turn on. The judge reads it."""
    if not signals.has("output"):
        return {"silent": 1}
    start = case.response["from"]
    user, model = segments_of(case, signals, "user"), segments_of(case, signals, "model")
    reply = _text_between(model, start)
    return {
        "silent": int(not reply),
        "request": _text_between(user, start),
        "reply": reply,
        "user_spans": _spans(user),
        "system_spans": _spans(model),
    }


def transcribe_recording(case: Case, signals: Signals) -> Values:
    """Both sides of a recording, and the window in which the model's speech is judged."""
    if not signals.has("output"):
        return {"silent": 1}
    item = case.item
    turns = [Span(*turn) for turn in item["turns_at"]]
    window = answer_window(turns, item["turn"], item["seconds"], item["rules"]["released"])
    user, model = segments_of(case, signals, "user"), segments_of(case, signals, "model")
    reply = _text_between(model, *window)
    return {
        "silent": int(not reply),
        "window": window,
        "lines": conversation_lines(user, model),
        "reply": reply,
        "user_spans": _spans(user),
        "system_spans": _spans(model),
    }


def conversation_lines(user: Sequence[Segment], model: Sequence[Segment]) -> list[str]:
    spoken = [("user", segment) for segment in user] + [("model", segment) for segment in model]
    return [
        f"{speaker} {segment.start:.2f} {segment.end:.2f} {' '.join(segment.text.split())}"
        for speaker, segment in sorted(spoken, key=lambda line: line[1].start)
    ]


def segments_of(case: Case, signals: Signals, speaker: Speaker) -> list[Segment]:
    supplied = case.response.get("transcripts", {}).get(speaker)
    if supplied is not None:
        return [_segment(segment) for segment in supplied]
    channel = case.item["model_channel"] if speaker == "model" else 1 - case.item["model_channel"]
    return group_words(signals.words("output", channel))


def _segment(supplied: Mapping[str, Any]) -> Segment:
    words = [Word(word["text"], word["start"], word["end"]) for word in supplied["words"]]
    start, end = supplied["timestamp"]
    return Segment(start, end, supplied["text"], sorted(words, key=lambda word: word.start))


def _text_between(segments: Sequence[Segment], start: float, end: float = float("inf")) -> str:
    """A segment that crosses an edge is cut there, if its words are known."""
    parts = []
    for segment in segments:
        if segment.end > start and segment.start < end:
            crosses = segment.start < start or segment.end > end
            if crosses and any(word.text for word in segment.words):
                parts += [word.text.strip() for word in segment.words if word.end > start and word.start < end]
            else:
                parts.append(segment.text)
    return " ".join(parts).strip()


def _spans(segments: Sequence[Segment]) -> list[Span]:
    return to_milliseconds(merge_spans((Span(segment.start, segment.end) for segment in segments), 0))


FEATURES = Scorer(score_features, words="required", TaskOptions=FeatureOptions)
ROUND_TEXT = Scorer(transcribe_round, words="required")
RECORDING_TEXT = Scorer(transcribe_recording, words="required")
