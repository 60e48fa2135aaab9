"""Whether a stretch of speech says what another recording says somewhere, by its sound or by its words."""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from judging.maths.timing import Span

Floats = NDArray[np.float32]

RATE = 16_000
FRAME, HOP = 512, 320
BANDS, COEFFICIENTS = 26, 12
DYNAMIC_RANGE = 1e-5  # a band with less than this share of the loudest band's power is background


class Match(NamedTuple):
    likeness: float  # 1 means identical
    position: float  # where it begins in the reference, as a share of the reference's length


def _mel_bands() -> Floats:
    mels = np.log1p(np.fft.rfftfreq(FRAME, 1 / RATE) / 700)
    centres = np.linspace(np.log1p(100 / 700), np.log1p(7000 / 700), BANDS)
    return np.maximum(0, 1 - np.abs(mels[:, None] - centres) / (centres[1] - centres[0])).astype(np.float32)


_WINDOW = np.hanning(FRAME).astype(np.float32)
_MEL_BANDS = _mel_bands()
_COSINES = np.cos(np.pi / BANDS * np.outer(np.arange(BANDS) + 0.5, np.arange(1, COEFFICIENTS + 1))).astype(np.float32)


def cepstra(samples: Floats, speech: Iterable[Span]) -> Floats:
    """The spectral shape of each 20 ms of the speech, whatever its loudness."""
    parts = [samples[round(start * RATE) : round(end * RATE)] for start, end in speech]
    audio = np.concatenate([*parts, np.zeros(FRAME, np.float32)])
    spectra = np.fft.rfft(sliding_window_view(audio, FRAME)[::HOP] * _WINDOW)
    power = (spectra.real**2 + spectra.imag**2) @ _MEL_BANDS
    shapes: Floats = np.log(power + power.max() * DYNAMIC_RANGE + 1e-20) @ _COSINES
    return shapes


def match_sound(stretch: Floats, reference: Floats) -> Match:
    """Find cepstra in those of a longer recording of the same voice, spoken at a half to twice the pace."""
    mean, spread = reference.mean(axis=0), reference.std(axis=0) + 1e-6
    similarity = _directions((stretch - mean) / spread) @ _directions((reference - mean) / spread).T
    # Dynamic time warping, run backwards so that it ends with the best total for each starting frame.
    next_row = np.zeros(len(reference), np.float32)
    totals = totals_after_next = np.zeros(len(reference) + 2, np.float32)
    for row in similarity[::-1]:
        steady, faster, slower = totals[1:-1], totals[2:], next_row + totals_after_next[1:-1]
        best = np.zeros_like(totals)
        best[:-2] = row + np.maximum(np.maximum(steady, faster), slower)
        totals, totals_after_next, next_row = best, totals, row
    start = int(totals.argmax())
    return Match(float(totals[start]) / len(stretch), start / len(reference))


def _directions(vectors: Floats) -> Floats:
    return vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + np.float32(1e-6))


def tokens_of(texts: Iterable[str]) -> list[str]:
    """Lower-case words, and single characters where a script has no spaces."""
    return re.findall(
        r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]+(?:'[a-z]+)?", " ".join(texts).lower().replace("\u2019", "'")
    )


def match_words(stretch: Sequence[str], reference: Sequence[str]) -> Match:
    """The share of the stretch's pairs of neighbouring tokens that the reference has too."""
    places = {pair: place for place, pair in reversed(list(enumerate(pairwise(reference))))}
    found = [places[pair] for pair in pairwise(stretch) if pair in places]
    return Match(len(found) / (len(stretch) - 1), found[0] / len(reference)) if found else Match(0.0, 0.0)
