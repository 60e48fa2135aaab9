"""Mono audio that is worked on a block at a time, so that a long recording takes no more memory than a short one."""

import weakref
from collections.abc import Iterable, Iterator
from tempfile import SpooledTemporaryFile

import numpy as np

from challenge.audio.decoders import Samples

BLOCK = 403_200  # samples; at 48 kHz it holds a whole number of each effect's stretches, and of the meter's steps
_SAMPLE_BYTES = 4


class Track:
    """Samples that are appended, and then read in any order. All but a short track are in a temporary file."""

    def __init__(self, blocks: Iterable[Samples] = ()) -> None:
        self._file = SpooledTemporaryFile(2 * BLOCK * _SAMPLE_BYTES)  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._length = 0
        self.peak = 0.0
        for block in blocks:
            self.append(block)

    def __len__(self) -> int:
        return self._length

    def append(self, block: Samples) -> None:
        self._file.seek(self._length * _SAMPLE_BYTES)
        self._file.write(block.astype(np.float32, copy=False).tobytes())
        self._length += len(block)
        self.peak = max(self.peak, float(np.abs(block).max(initial=0)))

    def read(self, start: int, stop: int) -> Samples:
        """What lies before the track or after it is silence."""
        samples = np.zeros(stop - start, dtype=np.float32)
        self._file.seek(max(start, 0) * _SAMPLE_BYTES)
        self._file.readinto(samples[max(-start, 0) :].data)
        return samples

    def spans(self, start: int = 0, stop: int | None = None) -> Iterator[tuple[int, int]]:
        """Where each block starts and stops."""
        stop = len(self) if stop is None else stop
        return ((first, min(first + BLOCK, stop)) for first in range(start, stop, BLOCK))

    def blocks(self, start: int = 0, stop: int | None = None) -> Iterator[Samples]:
        return (self.read(*span) for span in self.spans(start, stop))
