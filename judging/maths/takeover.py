"""Full-Duplex-Bench's test of whether a system took the turn, and how late."""

from collections.abc import Sequence

from judging.maths.timing import Word

SHORT_REPLY_SECONDS = 1.0
SHORT_REPLY_WORDS = 3


def takes_over(words: Sequence[Word]) -> bool:
    """True unless the system said nothing, or only a few quick words. Gaps between words count as time."""
    if not words:
        return False
    seconds = words[-1].end - words[0].start
    return seconds >= SHORT_REPLY_SECONDS or len(words) > SHORT_REPLY_WORDS


def takeover_latency(words: Sequence[Word], turn_end: float) -> float | None:
    """Seconds from the end of the user's turn to the first word; None if the system did not take the turn."""
    if not takes_over(words):
        return None
    return max(0.0, words[0].start - turn_end)
