"""Mono audio on its way to or from a system. Decoding and resampling take time, so call them in a thread."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import numpy.typing as npt
import soxr

from challenge.audio.decoding import decode_sound
from challenge.audio.wav import write_wav

FULL_SCALE = 2**15


@dataclass(frozen=True, eq=False)
class Speech:
    samples: npt.NDArray[np.float32]  # one dimension, from -1 to 1
    rate: int

    @classmethod
    def from_file(cls, data: bytes) -> Self:
        """Reads any audio file, also a streamed WAV whose header has false lengths. Raises an InputError."""
        sound = decode_sound(data)
        return cls(sound.samples.mean(axis=1, dtype=np.float32), sound.rate)

    @classmethod
    def from_pcm(cls, pcm: bytes, rate: int) -> Self:
        """PCM is 16-bit and little-endian, with no header."""
        return cls(np.frombuffer(pcm, "<i2", len(pcm) // 2) / np.float32(FULL_SCALE), rate)

    @property
    def seconds(self) -> float:
        return len(self.samples) / self.rate

    def resampled(self, rate: int) -> "Speech":
        return self if rate == self.rate else Speech(soxr.resample(self.samples, self.rate, rate), rate)

    def pcm(self) -> bytes:
        return (self.samples * FULL_SCALE).round().clip(-FULL_SCALE, FULL_SCALE - 1).astype("<i2").tobytes()

    def wav(self) -> bytes:
        """A 16-bit file with no tags, so that nothing of the test set's file goes with it."""
        return write_wav(Speech.from_pcm(self.pcm(), self.rate).samples[:, None], self.rate)
