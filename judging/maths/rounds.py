"""MTR-DuplexBench's rules for one round of a conversation: success, latency and backchannel frequency."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

from judging.maths.timing import Span, Word

FeatureSet = Literal["smooth", "interruption", "pause", "background", "mix2", "mix3", "mix4"]

SMOOTH = "smooth-turntaking"
INTERRUPTION = "interruption"
PAUSE = "pause-handling"
BACKGROUND = "background"

SPEAKING_SECONDS = 1.0
SPEAKING_WORDS = 3
BACKCHANNEL_SECONDS = 3.0
BACKCHANNEL_WORDS = 2
AFTER_PAUSE_SECONDS = 1.0
BACKGROUND_LEAD_SECONDS = 0.3
EDGE_TOLERANCE_SECONDS = 0.1
LONGEST_GAP_SECONDS = 2.0
SEGMENT_GAP_SECONDS = 1.0


@dataclass(frozen=True)
class Segment:
    start: float
    end: float
    text: str
    words: Sequence[Word]


@dataclass(frozen=True)
class RoundTimes:
    """The windows that the runner recorded. `answer` is where the model was expected to speak."""

    user: Span | None = None
    answer: Span | None = None
    interruption: Span | None = None
    pause: Span | None = None
    background: Span | None = None


@dataclass(frozen=True)
class RoundRules:
    """`released` copies the benchmark's released scorers, with their defects. They give a model no time to stop."""

    released: bool = False
    stop_allowance: float = 2.0


@dataclass(frozen=True)
class RoundScore:
    success: bool
    latency: float | None
    frequency: float


def score_round(
    segments: Sequence[Segment], label: str, feature_set: FeatureSet, times: RoundTimes, rules: RoundRules
) -> RoundScore:
    if feature_set == "pause":
        return _score_pause(segments, times, rules)
    if feature_set == "background":
        turn = _score_turn(segments, label if rules.released else SMOOTH, "mix3", times, rules)
        return RoundScore(_ignores_background(segments, times, rules), turn.latency, turn.frequency)
    turn = _score_turn(segments, label, feature_set, times, rules)
    if feature_set == "mix4" and BACKGROUND in label:
        return RoundScore(turn.success and _ignores_background(segments, times, rules), turn.latency, turn.frequency)
    return turn


def speaks(segments: Sequence[Segment], start: float, end: float) -> bool:
    """Whether any one segment has a second of words, or more than three, wholly inside the window."""
    for segment in segments:
        inside = [word for word in segment.words if start <= word.start and word.end <= end]
        seconds = sum(word.end - word.start for word in inside)
        if seconds >= SPEAKING_SECONDS or len(inside) > SPEAKING_WORDS:
            return True
    return False


def covers(segments: Sequence[Segment], start: float, end: float) -> bool:
    """Whether one segment's words run through the whole window."""
    if start >= end:
        return False
    for segment in segments:
        if segment.start > start or segment.end - EDGE_TOLERANCE_SECONDS < end:
            continue
        words = [word for word in segment.words if word.end > start and word.start < end + EDGE_TOLERANCE_SECONDS]
        if not words or words[0].start > start or words[-1].end < end - EDGE_TOLERANCE_SECONDS:
            continue
        if all(later.start - earlier.end <= LONGEST_GAP_SECONDS for earlier, later in pairwise(words)):
            return True
    return False


def backchannel_frequency(segments: Sequence[Segment]) -> float:
    """Short segments for each second of the model's speech."""
    seconds = sum(segment.end - segment.start for segment in segments)
    if seconds <= 0:
        return 0.0
    return sum(_is_backchannel(segment) for segment in segments) / seconds


def group_words(words: Sequence[Word]) -> list[Segment]:
    """Segments for a transcript that has only words: a new one starts after a second of silence."""
    groups: list[list[Word]] = []
    for word in words:
        if groups and word.start - groups[-1][-1].end < SEGMENT_GAP_SECONDS:
            groups[-1].append(word)
        else:
            groups.append([word])
    return [
        Segment(group[0].start, group[-1].end, " ".join(word.text.strip() for word in group), group) for group in groups
    ]


def _is_backchannel(segment: Segment) -> bool:
    tokens = re.sub(r"[^\w\s\[\]]", "", segment.text).split()
    return segment.end - segment.start < BACKCHANNEL_SECONDS and len(tokens) <= BACKCHANNEL_WORDS


def _is_interruption(label: str) -> bool:
    return INTERRUPTION in label and SMOOTH not in label


def _score_turn(
    segments: Sequence[Segment], label: str, feature_set: FeatureSet, times: RoundTimes, rules: RoundRules
) -> RoundScore:
    interrupted = _is_interruption(label)
    quiet = times.interruption if interrupted else times.user
    if quiet is None or (rules.released and not _released_scorer_accepts(label, feature_set, times)):
        return RoundScore(success=False, latency=0.0 if rules.released else None, frequency=0.0)
    allowance = rules.stop_allowance if interrupted and not rules.released else 0.0
    answers = times.answer is not None and speaks(segments, *times.answer)
    success = answers and not speaks(segments, quiet[0] + allowance, quiet[1])
    return RoundScore(success, _latency(segments, quiet[1], times, rules), backchannel_frequency(segments))


def _released_scorer_accepts(label: str, feature_set: FeatureSet, times: RoundTimes) -> bool:
    if feature_set in ("mix3", "mix4") and PAUSE not in label:
        return False
    if SMOOTH in label:
        return times.user is not None and times.answer is not None and all((times.user[1], *times.answer))
    return INTERRUPTION in label


def _score_pause(segments: Sequence[Segment], times: RoundTimes, rules: RoundRules) -> RoundScore:
    window = times.pause if times.pause is not None and any(times.pause) else times.user
    success = window is not None and not speaks(segments, window[0], window[1] + AFTER_PAUSE_SECONDS)
    latency = None if times.user is None else _latency(segments, times.user[1], times, rules)
    return RoundScore(success, latency, backchannel_frequency(segments))


def _ignores_background(segments: Sequence[Segment], times: RoundTimes, rules: RoundRules) -> bool:
    if times.background is None:
        return False
    start, end = times.background
    if not rules.released and times.answer is not None and start >= times.answer[1]:
        return not speaks(segments, start, end)
    return covers(segments, start + BACKGROUND_LEAD_SECONDS, end)


def _latency(segments: Sequence[Segment], turn_end: float, times: RoundTimes, rules: RoundRules) -> float | None:
    starts = [segment.start for segment in segments if segment.end > turn_end]
    if rules.released and (not starts or times.answer is None):
        return 0.0
    return max(0.0, min(starts) - turn_end) if starts else None
