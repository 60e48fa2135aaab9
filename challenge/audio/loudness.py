"""Loudness by ITU-R BS.1770. pyloudnorm gives the same, but loading its SciPy would hold raters up for a second."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from challenge.audio.tracks import Track

# It measures windows of 400 ms, one every 100 ms, and leaves out those below either of two gates.
_STEPS_PER_SECOND, _STEPS_PER_WINDOW = 10, 4
_ABSOLUTE_GATE, _RELATIVE_GATE = 10 ** (-70 / 10), 10 ** (-10 / 10)
_CALIBRATION = 10 ** (-0.691 / 10)
_STEPS_PER_PIECE = 5


def measure_loudness(track: Track, rate: int) -> float:
    """In LUFS. A track of under half a second is repeated to that length."""
    step = rate // _STEPS_PER_SECOND
    piece = _STEPS_PER_PIECE * step
    if len(track) < piece:
        track = Track([np.resize(track.read(0, len(track)), piece)])
    # Each piece is filtered with over 100 ms of what came before it, by when the filter has forgotten the rest.
    size = 1 << (piece + step).bit_length()
    steps = []
    for start in range(0, len(track), piece):
        spectrum = np.fft.rfft(track.read(start + piece - size, start + piece)) * _k_weighting(size, rate)
        weighted = np.fft.irfft(spectrum)[-piece:]
        weighted[len(track) - start :] = 0
        steps.append(np.square(weighted).reshape(-1, step).mean(axis=1, dtype=np.float64))
    window = np.full(_STEPS_PER_WINDOW, _CALIBRATION / _STEPS_PER_WINDOW)
    count = round((len(track) / rate - 0.4) / 0.1) + 1  # in seconds, so that a half rounds as it does in pyloudnorm
    powers = np.convolve(np.concatenate(steps), window, "valid")[:count]
    heard = powers[powers > _ABSOLUTE_GATE]
    return float(10 * np.log10(heard[heard > _RELATIVE_GATE * heard.mean()].mean())) if len(heard) else -np.inf


@cache
def _k_weighting(size: int, rate: int) -> NDArray[np.complex64]:
    """The response of its two filters: a shelf of 4 dB above 1,500 Hz, and a high-pass at 38 Hz."""
    warped = 1j * np.tan(np.pi * np.fft.rfftfreq(size))
    high, low = warped / np.tan(np.pi * 1500 / rate), warped / np.tan(np.pi * 38 / rate)
    gain = 10 ** (4 / 40)
    damping = np.sqrt(2 * gain) * high
    shelf = gain * (gain * high**2 + damping + 1) / (high**2 + damping + gain)
    return np.asarray(shelf * (low / (low + 1)) ** 2, dtype=np.complex64)
