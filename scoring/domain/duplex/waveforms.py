"""The outline of a stored recording, as an SVG path."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from challenge.audio.decoding import decode_audio
from challenge.storage.audio import open_audio

STEPS_PER_SECOND, MOST_STEPS = 50, 6000
HEIGHT = 100  # to each side of the axis
# Each outline is scaled to its own peak, but never so far that faint noise looks like speech.
LEAST_PEAK = 0.05


@dataclass(frozen=True)
class Waveform:
    path: str
    steps: int
    seconds: float

    @property
    def view_box(self) -> str:
        return f"0 -{HEIGHT} {self.steps} {2 * HEIGHT}"


@lru_cache(maxsize=64)
def outline(sha256: str, channel: int | None = None) -> Waveform:
    with open_audio(sha256) as file:
        samples, rate = decode_audio(file)
    track = samples.mean(axis=1) if channel is None else samples[:, min(channel, samples.shape[1] - 1)]
    seconds = len(track) / rate
    steps = min(int(seconds * STEPS_PER_SECOND), MOST_STEPS)
    if not steps:
        return Waveform("", 1, seconds)
    peaks = np.maximum.reduceat(np.abs(track), np.linspace(0, len(track), steps, endpoint=False, dtype=int))
    heights = np.maximum(np.rint(HEIGHT * peaks / max(peaks.max(), LEAST_PEAK)), 1).astype(int)
    top = "".join(f"L{step} -{height}" for step, height in enumerate(heights))
    bottom = "".join(f"L{step} {heights[step]}" for step in reversed(range(steps)))
    return Waveform(f"M0 0{top}L{steps} 0{bottom}Z", steps, seconds)
