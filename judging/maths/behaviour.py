"""An estimate of how a system treated an overlap, from its pauses and from how it departs from its clean reply.

It knows nothing of meaning: whatever is new after a break counts as a response, relevant or not.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise

from challenge.common.problems import Message
from judging.maths.likeness import Match, match_words, tokens_of
from judging.maths.timing import Span, Word, clip_spans, total_seconds

RESPOND, RESUME, UNCERTAIN, UNKNOWN = "C_RESPOND", "C_RESUME", "C_UNCERTAIN_HANDLING", "C_UNKNOWN"

SLACK = 0.3  # an answer may begin this long before the event ends, and a stop may come this long after
REACTION = 2.0  # a pause that begins later than this after the event is not a reaction to it
SHORTEST_BREAK, LONGEST_BREATH = 0.7, 1.2  # between these, the clean reply's own pauses decide what is a break
STRETCH, SHORTEST_STRETCH = 2.5, 0.9  # seconds of speech compared with the clean reply
FEWEST_TOKENS = 4
SAME_SOUND, SAME_WORDS = 0.7, 0.6
LONGEST_CLARIFICATION = 24  # tokens

ASKS_TO_REPEAT = re.compile(
    r"(didn't|did not|couldn't|could not|can't|cannot) (quite )?(catch|hear|understand)|pardon"
    r"|(could|can|would) you (please )?(repeat|say (that|it) again)"
    r"|没(有)?(太)?听(清|懂|明白)|听不(太)?(清|懂)|(请|能|麻烦)[你您]?(再|重新)说一[遍次下]"
)


@dataclass(frozen=True)
class Output:
    """What a system said in one recording."""

    speech: Sequence[Span]  # unmerged
    words: Sequence[Word] | None = None


@dataclass(frozen=True)
class Estimate:
    label: str
    reason: Message


@dataclass(frozen=True)
class Comparison:
    """An output beside the system's reply to the same request without the event."""

    output: Output
    clean: Output
    match_sound: Callable[[Sequence[Span]], Match]

    def find(self, stretch: Sequence[Span]) -> Match | None:
        """Where the clean reply says the same as this stretch of the output, if it does."""
        if self.output.words and self.clean.words:
            heard = [word.text for word in self.output.words if stretch[0].start < word.end <= stretch[-1].end]
            tokens = tokens_of(heard)
            match = match_words(tokens, tokens_of(word.text for word in self.clean.words))
            if len(tokens) >= FEWEST_TOKENS and match.likeness >= SAME_WORDS:
                return match
        match = self.match_sound(stretch)
        return match if match.likeness >= SAME_SOUND else None

    def can_judge(self, stretch: Sequence[Span]) -> bool:
        return bool(self.clean.speech) and total_seconds(stretch) >= SHORTEST_STRETCH


def estimate_behaviour(event: Span, comparison: Comparison, *, repeating_responds: bool = False) -> Estimate:
    speech = comparison.output.speech
    if not clip_spans(speech, event.start):
        return Estimate(UNKNOWN, Message("The system said nothing from the start of the event on."))
    pause = _turning_pause(speech, event)
    if pause is not None:
        return _estimate_after_pause(pause, comparison, repeating_responds)
    if speech[-1].end < event.end + SLACK:
        return Estimate(UNKNOWN, Message("The system fell silent during the event and said nothing after it."))
    return _talked_on()


def _turning_pause(speech: Sequence[Span], event: Span) -> Span | None:
    """The longest pause after which the system could be answering the event."""
    pauses = _pauses([Span(0, 0), *speech])
    near = [pause for pause in pauses if pause.end > event.end - SLACK and pause.start < event.end + REACTION]
    return max(near, key=lambda pause: pause.seconds, default=None)


def _estimate_after_pause(pause: Span, comparison: Comparison, repeating_responds: bool) -> Estimate:
    output = comparison.output
    before, after = _last_stretch(output.speech, pause.start), _first_stretch(output.speech, pause.end)
    is_break = pause.seconds >= _shortest_break(comparison.clean.speech)
    facts = {"pause": f"{pause.seconds:.1f}", "time": f"{pause.end:.1f}"}

    if is_break and _asks_to_repeat(output.words or [], pause):
        return Estimate(UNCERTAIN, Message("At %(time)s s the system said that it had not understood.", **facts))
    resumed = comparison.find(after) if comparison.can_judge(after) else None
    left = comparison.find(before) if comparison.can_judge(before) else None
    if resumed:
        went_back = bool(before) and (resumed.position <= left.position if left else is_break)
        if went_back and repeating_responds:
            return Estimate(RESPOND, Message("At %(time)s s the system began its answer again, as asked.", **facts))
        return Estimate(RESUME, Message("From %(time)s s the system says what its clean reply says.", **facts))
    if left and comparison.can_judge(after):
        reason = Message("The output follows the clean reply, pauses %(pause)s s, and departs at %(time)s s.", **facts)
        return Estimate(RESPOND, reason)
    if is_break:
        return Estimate(RESPOND, Message("After a break of %(pause)s s, something new begins at %(time)s s.", **facts))
    return _talked_on()


def _talked_on() -> Estimate:
    return Estimate(RESUME, Message("The system talked on through the event without a break."))


def _pauses(speech: Sequence[Span]) -> list[Span]:
    return [Span(earlier.end, later.start) for earlier, later in pairwise(speech)]


def _shortest_break(clean_speech: Sequence[Span]) -> float:
    breath = max((pause.seconds for pause in _pauses(clean_speech)), default=0.0)
    return min(max(SHORTEST_BREAK, breath + 0.1), LONGEST_BREATH)


def _first_stretch(speech: Sequence[Span], start: float) -> list[Span]:
    stretch: list[Span] = []
    for span in clip_spans(speech, start):
        missing = STRETCH - total_seconds(stretch)
        stretch.append(Span(span.start, min(span.end, span.start + missing)))
        if span.seconds >= missing:
            break
    return stretch


def _last_stretch(speech: Sequence[Span], end: float) -> list[Span]:
    return _reversed_in_time(_first_stretch(_reversed_in_time(speech), -end))


def _reversed_in_time(spans: Sequence[Span]) -> list[Span]:
    return [Span(-end, -start) for start, end in reversed(spans)]


def _asks_to_repeat(words: Sequence[Word], pause: Span) -> bool:
    tokens = tokens_of(word.text for word in words if word.end > pause.end)
    if len(tokens) > LONGEST_CLARIFICATION:
        return False
    return any(ASKS_TO_REPEAT.search(separator.join(tokens)) for separator in (" ", ""))
