"""The audio that a rater gets. The clips of a trial are made alike in all that is not the reply itself."""

import io
import math
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import IO

import numpy as np
import soundfile

from challenge.storage.renditions import RATE, Rendition, Samples, encode_wav, open_rendition

# A finer length would show a codec's frames, or which clip of MUSHRA is the reference.
LENGTH_STEP_SECONDS = 0.5
SAME_LENGTH_SECONDS = 1.0
# A clip that is nearly all one click cannot be made loud, and must not make the others inaudible.
MOST_TURNED_DOWN_DB = 12


@dataclass(frozen=True)
class Sound:
    rendition: Rendition
    seconds: float
    beside: tuple[Rendition, ...] = ()  # all of its trial's, its own too


def match_sounds(sounds: list[Sound], *, in_step: bool) -> list[Sound]:
    """Gives the sounds one length if they are to play `in_step`, or if their lengths are nearly the same."""
    longest = max(sound.seconds for sound in sounds)
    beside = tuple(sound.rendition for sound in sounds)
    matched = []
    for sound in sounds:
        seconds = longest if in_step or longest - sound.seconds <= SAME_LENGTH_SECONDS else sound.seconds
        steps = math.ceil(seconds / LENGTH_STEP_SECONDS)
        matched.append(replace(sound, seconds=steps * LENGTH_STEP_SECONDS, beside=beside))
    return matched


def open_sound(sound: Sound) -> IO[bytes]:
    """The WAV file. A trial's is made on request, so that all trials of a reply share its one stored rendition."""
    if not sound.beside:
        return open_rendition(sound.rendition)
    samples = _read(sound.rendition)
    if samples.ndim == 1 and math.isfinite(own := _loudness(sound.rendition)):
        # Levelling stops short of its target where a clip would clip, which would leave that side the quieter one.
        quietest = min(filter(math.isfinite, map(_loudness, sound.beside)))
        samples = samples * 10 ** (-min(own - quietest, MOST_TURNED_DOWN_DB) / 20)
    padded = np.zeros((round(sound.seconds * RATE), *samples.shape[1:]), dtype=np.float32)
    padded[: len(samples)] = samples[: len(padded)]
    return io.BytesIO(encode_wav(padded))


@lru_cache(maxsize=4096)
def _loudness(rendition: Rendition) -> float:
    import pyloudnorm

    samples = _read(rendition)
    return float(pyloudnorm.Meter(RATE).integrated_loudness(np.resize(samples, max(len(samples), RATE // 2))))


def _read(rendition: Rendition) -> Samples:
    with open_rendition(rendition) as file:
        samples: Samples = soundfile.read(file, dtype="float32")[0]
    return samples
