"""Speech spans from Silero's probabilities, with that detector's default settings."""

from collections.abc import Iterable, Iterator

from judging.maths.timing import Span
from judging.speech.resampling import RATE, Samples

DETECTOR = "silero-6.0"  # part of every cache key and signature: change it with any setting below
THRESHOLD = 0.5
RELEASE_THRESHOLD = 0.35
MIN_SPEECH = RATE * 250 // 1000
MIN_SILENCE = RATE * 100 // 1000
PADDING = RATE * 30 // 1000


def find_speech(samples: Samples) -> list[Span]:
    """The stretches of speech in mono audio at 16 kHz."""
    from judging.speech.silero import FRAME, load_silero  # ONNX takes a moment to import, and pages never need it

    probabilities = load_silero().speech_probabilities(samples)
    return spans_from_probabilities(probabilities.tolist(), FRAME, len(samples))


def spans_from_probabilities(probabilities: Iterable[float], frame: int, length: int) -> list[Span]:
    # Stretches are more than MIN_SILENCE apart, so their padding never meets.
    return [
        Span(max(start - PADDING, 0) / RATE, min(end + PADDING, length) / RATE)
        for start, end in _stretches(probabilities, frame, length)
        if end - start > MIN_SPEECH
    ]


def _stretches(probabilities: Iterable[float], frame: int, length: int) -> Iterator[tuple[int, int]]:
    start = quiet_since = None
    for index, probability in enumerate(probabilities):
        if probability >= THRESHOLD:
            quiet_since = None
            if start is None:
                start = index * frame
        elif start is not None and probability < RELEASE_THRESHOLD:
            if quiet_since is None:
                quiet_since = index * frame
            elif index * frame - quiet_since >= MIN_SILENCE:
                yield start, quiet_since
                start = quiet_since = None
    if start is not None:
        yield start, length
