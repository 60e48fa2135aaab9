"""Sounds and texts made for checking raters and for anchoring MUSHRA, so that an organizer has nothing to record."""

import math
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from random import Random
from typing import TYPE_CHECKING

import numpy as np

from challenge.audio.tracks import Track
from challenge.storage.renditions import RATE, Samples

if TYPE_CHECKING:
    from pydub import AudioSegment

BEEP_HERTZ = 880
BEEP_SECONDS = 0.18
BEEP_PERIOD_SECONDS = 0.45
MAX_BEEPS = 5
_PAUSE_BEFORE_BEEPS = 0.25
_FULL_SCALE = 32767

warnings.filterwarnings("ignore", "Couldn't find ffmpeg")  # pydub gets only samples here, so it needs none.


@dataclass(frozen=True)
class Stutter:
    """Short stretches repeat in place of what follows them, through heavy clipping."""

    def apply(self, track: Track) -> Iterator[Samples]:
        return _damage(track, 280, lambda part: (part[:100] + part[100:130] * 6).apply_gain(26).apply_gain(-12))


@dataclass(frozen=True)
class Dropouts:
    """Half of the sound is missing, as on a failing call, and the rest is coarse."""

    def apply(self, track: Track) -> Iterator[Samples]:
        return _damage(track, 150, lambda part: part[:80].set_frame_rate(2500).set_frame_rate(RATE))


@dataclass(frozen=True)
class Beeps:
    """The reply begins as usual, and is interrupted midway by beeps to be counted."""

    count: int

    def apply(self, track: Track) -> Iterator[Samples]:
        energy = sum(float(np.sum(block**2)) for block in track.blocks())
        loudness = max(math.sqrt(energy / max(len(track), 1)), 0.01)
        beeps = np.concatenate([_silence(_PAUSE_BEFORE_BEEPS), np.tile(_beep(loudness), self.count)])
        start = max(0, (len(track) - len(beeps)) * 2 // 3)
        yield from track.blocks(0, start)
        yield beeps
        yield from track.blocks(start + len(beeps))


@dataclass(frozen=True)
class LowPass:
    """MUSHRA's anchor: flat up to `hertz`, 60 dB down a seventh above that, and with no delay."""

    hertz: int

    def apply(self, track: Track) -> Iterator[Samples]:
        from scipy import signal

        width = self.hertz / 7
        length, beta = signal.kaiserord(60, width / (RATE / 2))
        taps = signal.firwin(length | 1, self.hertz + width / 2, window=("kaiser", beta), fs=RATE)
        reach = len(taps) // 2
        for start, stop in track.spans():
            yield signal.oaconvolve(track.read(start - reach, stop + reach), taps, mode="valid").astype(np.float32)


def beeps_fit(count: int, seconds: float) -> bool:
    return _PAUSE_BEFORE_BEEPS + count * BEEP_PERIOD_SECONDS <= seconds


def two_ear_beeps(ears: list[int]) -> Samples:
    """Stereo beeps one after another, each in the ear that `ears` names: 0 is left, 1 right."""
    beep = np.concatenate([_silence(0.3), _beep(0.12)])
    sound = np.zeros((len(ears), len(beep), 2), dtype=np.float32)
    for index, ear in enumerate(ears):
        sound[index, :, ear] = beep
    return sound.reshape(-1, 2)


def scramble(text: str, seed: int) -> str:
    """The same words in a senseless order. Scripts written without spaces have their characters shuffled."""
    words = text.split()
    spaced = len(words) * 12 > len(text)
    pieces = words if spaced else list(text)
    Random(seed).shuffle(pieces)
    return (" " if spaced else "").join(pieces)


def _beep(amplitude: float) -> Samples:
    times = np.arange(int(BEEP_SECONDS * RATE)) / RATE
    fade = np.minimum(1, np.minimum(times, BEEP_SECONDS - times) / 0.01)
    tone = amplitude * fade * np.sin(2 * np.pi * BEEP_HERTZ * times)
    return np.concatenate([tone.astype(np.float32), _silence(BEEP_PERIOD_SECONDS - BEEP_SECONDS)])


def _silence(seconds: float) -> Samples:
    return np.zeros(int(seconds * RATE), dtype=np.float32)


def _damage(track: Track, milliseconds: int, change: Callable[["AudioSegment"], "AudioSegment"]) -> Iterator[Samples]:
    """Changes each stretch at full scale. It keeps its length, since a changed duration would give a gold clip away."""
    from pydub import AudioSegment

    step = milliseconds * RATE // 1000
    for block in track.blocks():
        pcm = (block / (track.peak or 1) * _FULL_SCALE).astype(np.int16)
        for stretch in np.split(pcm, range(step, len(pcm), step)):
            part = AudioSegment(stretch.tobytes(), sample_width=2, frame_rate=RATE, channels=1)
            changed = np.frombuffer(change(part).raw_data, dtype=np.int16)[: len(stretch)]
            stretch[:] = 0
            stretch[: len(changed)] = changed
        yield (pcm / _FULL_SCALE).astype(np.float32)
