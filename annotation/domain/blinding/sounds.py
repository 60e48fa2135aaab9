"""The audio that a rater gets. The clips of a trial are made alike in all that is not the reply itself."""

import math
from dataclasses import dataclass, replace
from functools import lru_cache
from tempfile import SpooledTemporaryFile
from typing import IO

import soundfile

from challenge.audio.loudness import measure_loudness
from challenge.audio.tracks import BLOCK, Track
from challenge.storage.renditions import RATE, Rendition, open_rendition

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
    matched, length = SpooledTemporaryFile(4 * BLOCK), round(sound.seconds * RATE)  # noqa: SIM115
    with open_rendition(sound.rendition) as file, soundfile.SoundFile(file) as stored:
        gain = _matching_gain(sound) if stored.channels == 1 else 1
        with soundfile.SoundFile(matched, "w", RATE, stored.channels, "PCM_16", format="WAV") as wav:
            for start in range(0, length, BLOCK):
                wav.write(gain * stored.read(min(BLOCK, length - start), dtype="float32", fill_value=0))
    matched.seek(0)
    return matched


def _matching_gain(sound: Sound) -> float:
    """Levelling stops short of its target where a clip would clip, which would leave that side the quieter one."""
    if not math.isfinite(own := _loudness(sound.rendition)):
        return 1
    quietest = min(filter(math.isfinite, map(_loudness, sound.beside)))
    return 10 ** (-min(own - quietest, MOST_TURNED_DOWN_DB) / 20)


@lru_cache(maxsize=4096)
def _loudness(rendition: Rendition) -> float:
    with open_rendition(rendition) as file:
        blocks = soundfile.blocks(file, BLOCK, dtype="float32", always_2d=True)
        return measure_loudness(Track(block.mean(axis=1) for block in blocks), RATE)
