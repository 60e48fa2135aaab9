"""What is wrong with a recording of one line: clipping, level, noise and silence, and words that leave the script."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

Fault = Literal["silent", "clipped", "quiet", "noisy", "cut", "gap"]

FRAME_SECONDS = 0.02
NOISE_FRAMES = 5  # The noise is the level of the quietest 100 ms.
FLOOR_DB = -100.0
SPEECH_RANGE_DB = 25  # Frames this far below the loudest still count as speech.
SPEECH_FRAMES = 5  # Anything shorter is a click.
SILENT_DB = -60
LEAST_CONTRAST_DB = 8  # Steady noise varies by less, and speech by more.
QUIET_DB = -40
LEAST_SNR_DB = 25
STEADY_DB = 3  # Noise stays this near to its level.
CUT_DB = 10  # The first or last frame is this near to the speech's level only if a word is cut.
LONGEST_GAP_SECONDS = 3
CLIPPED_SECONDS = 0.0002  # in all, spent at the peak
LOWEST_CLIPPING_PEAK = 0.1


@dataclass(frozen=True)
class Levels:
    """Levels are in dB below full scale."""

    peak: float
    speech: float
    noise: float
    faults: tuple[Fault, ...]


def check_sound(samples: NDArray[np.float32], rate: int, *, trimmed: bool = False) -> Levels:
    """It goes by energy alone, so that it answers at once, and a whisper or a sob counts as speech.

    A file that was `trimmed` may begin and end with speech. If it has no pause at all, its noise cannot be told.
    """
    size = round(rate * FRAME_SECONDS)
    if len(samples) < size * SPEECH_FRAMES:
        return Levels(FLOOR_DB, FLOOR_DB, FLOOR_DB, ("silent",))
    power = samples[: len(samples) // size * size].reshape(-1, size).var(axis=1, dtype=np.float64)
    frames = _decibels(power)
    noise = float(_decibels(sliding_window_view(power, NOISE_FRAMES).mean(axis=1).min()))
    loud = float(np.sort(frames)[-SPEECH_FRAMES])
    peak = float(_decibels(np.abs(samples).max() ** 2))
    if loud < max(SILENT_DB, frames.min() + LEAST_CONTRAST_DB):
        return Levels(peak, loud, noise, ("silent",))
    spoken = np.flatnonzero(frames >= min(loud, max(loud - SPEECH_RANGE_DB, noise + LEAST_CONTRAST_DB)))
    speech = float(_decibels(power[spoken].mean()))
    found: dict[Fault, bool] = {
        "clipped": _is_clipped(samples, rate),
        "quiet": speech < QUIET_DB,
        "noisy": speech - noise < LEAST_SNR_DB and np.sum(frames < noise + STEADY_DB) >= 2 * NOISE_FRAMES,
        "cut": not trimmed and max(frames[0], frames[-1]) > max(speech - CUT_DB, noise + LEAST_CONTRAST_DB),
        "gap": np.diff(spoken).max() * FRAME_SECONDS > LONGEST_GAP_SECONDS,
    }
    return Levels(peak, speech, noise, tuple(fault for fault, is_found in found.items() if is_found))


def _is_clipped(samples: NDArray[np.float32], rate: int) -> bool:
    """Looks for flat tops at the take's own peak, since the volume may have been turned down after the clipping."""
    sizes = np.abs(samples)
    peak = sizes.max()
    at_peak = sizes >= min(peak, 1) * 0.9999
    flat = at_peak[1:] & at_peak[:-1]
    return bool(peak > LOWEST_CLIPPING_PEAK and flat.sum() >= rate * CLIPPED_SECONDS)


def _decibels(power: NDArray[np.float64]) -> NDArray[np.float64]:
    return 10 * np.log10(np.maximum(power, 10 ** (FLOOR_DB / 10)))


def error_rate(written: Sequence[str], heard: Sequence[str]) -> float:
    """The fewest substitutions, deletions and insertions, as a share of the written tokens."""
    costs = list(range(len(heard) + 1))
    for row, token in enumerate(written, 1):
        above, costs = costs, [row]
        for column, other in enumerate(heard):
            costs.append(min(above[column] + (token != other), above[column + 1] + 1, costs[-1] + 1))
    return costs[-1] / max(1, len(written))
