"""Packing the speech of a recording into as few recogniser windows as possible, and mapping times back."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from judging.maths.timing import Span, Word, clip_spans, merge_spans, total_seconds

WINDOW_SECONDS = 29.5  # Whisper hears 30 s at a time, and costs much the same for less
MARGIN_SECONDS = 0.15  # soft onsets and endings lie just outside a speech span
WORD_REACH = 0.3  # speech this near to a word counts as heard
SHORTEST_UNHEARD = 0.5


@dataclass(frozen=True)
class Window:
    """Stretches of a recording, to be played back to back."""

    pieces: list[Span]

    def restore(self, word: Word) -> Word:
        """Put a word heard in this window back on the recording's clock, inside one piece."""
        # Recognisers stretch a word back over the pause before it, so the word is placed by its end.
        position = max(word.end - 2 * MARGIN_SECONDS, (word.start + word.end) / 2)
        played = 0.0
        for piece in self.pieces:
            shift = piece.start - played
            played += piece.seconds
            if position < played:
                break
        start, end = (min(max(time + shift, piece.start), piece.end) for time in (word.start, word.end))
        return Word(word.text, round(start, 3), round(max(start, end), 3))


def pack_speech(spans: Sequence[Span], seconds: float) -> list[Window]:
    padded = (Span(start - MARGIN_SECONDS, end + MARGIN_SECONDS) for start, end in spans)
    windows: list[Window] = []
    for stretch in clip_spans(merge_spans(padded, 0), 0, seconds):
        for piece in _split_evenly(stretch):
            if windows and total_seconds(windows[-1].pieces) + piece.seconds <= WINDOW_SECONDS:
                windows[-1].pieces.append(piece)
            else:
                windows.append(Window([piece]))
    return windows


def hold_to_speech(word: Word, speech: Sequence[Span]) -> Word:
    """A recogniser starts a word too early after a pause. The detector knows when the sound began."""
    heard = clip_spans(speech, word.start, word.end)
    return word._replace(start=round(heard[0].start, 3)) if heard else word


def unheard_speech(speech: Sequence[Span], words: Sequence[Word]) -> list[Span]:
    """The speech that no word accounts for."""
    heard = merge_spans((Span(word.start, word.end) for word in words), 2 * WORD_REACH)
    gaps = zip([0.0, *(span.end for span in heard)], [*(span.start for span in heard), math.inf], strict=True)
    unheard = merge_spans((span for gap in gaps for span in clip_spans(speech, *gap)), WORD_REACH)
    return [span for span in unheard if span.seconds >= SHORTEST_UNHEARD]


def _split_evenly(span: Span) -> list[Span]:
    count = math.ceil(span.seconds / WINDOW_SECONDS)
    step = span.seconds / count
    return [Span(span.start + index * step, span.start + (index + 1) * step) for index in range(count)]
