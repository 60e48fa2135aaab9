"""Resampling to 16 kHz with the filter that torchaudio uses by default.

Speech spans sit on a 32 ms grid, and a better filter moves some of them by a step. Reference timings were made with
this one: a Hann-windowed sinc with 6 zero crossings and a roll-off of 0.99.
"""

import math
from functools import lru_cache

import numpy as np
import soxr
from numpy.typing import NDArray

Samples = NDArray[np.float32]

RATE = 16_000
ZERO_CROSSINGS = 6
ROLL_OFF = 0.99
# A rate that shares few factors with 16 kHz, such as 44,101 Hz, would need a matrix of gigabytes.
MAX_FILTER_SIZE = 1_000_000


def resample(samples: Samples, rate: int) -> Samples:
    if rate == RATE or not len(samples):
        return samples
    if rate * RATE // math.gcd(rate, RATE) ** 2 > MAX_FILTER_SIZE:
        return np.asarray(soxr.resample(samples, rate, RATE), np.float32)
    matrix, reach = _block_filter(rate)
    block = len(matrix) - 2 * reach
    padded = np.zeros((math.ceil(len(samples) / block) + 1) * block, np.float32)
    padded[reach : reach + len(samples)] = samples
    blocks = padded.reshape(-1, block)
    resampled: Samples = blocks[:-1] @ matrix[:block]
    resampled += blocks[1:, : 2 * reach] @ matrix[block:]
    return resampled.ravel()[: math.ceil(len(samples) * RATE / rate)]


@lru_cache(maxsize=8)
def _block_filter(rate: int) -> tuple[Samples, int]:
    """The matrix that turns a block of samples, with `reach` more on each side, into its share of the output."""
    cutoff = min(rate, RATE) * ROLL_OFF
    reach = math.ceil(ZERO_CROSSINGS * rate / cutoff)
    period = rate // math.gcd(rate, RATE)
    block = period * math.ceil(max(2 * reach, 48) / period)
    input_times = np.arange(-reach, block + reach) / rate
    output_times = np.arange(block * RATE // rate) / RATE
    distance = np.clip(np.subtract.outer(input_times, output_times) * cutoff, -ZERO_CROSSINGS, ZERO_CROSSINGS)
    window = np.cos(distance * np.pi / (2 * ZERO_CROSSINGS)) ** 2
    taps = np.sinc(distance) * window * cutoff / rate
    taps[np.abs(distance) == ZERO_CROSSINGS] = 0  # else rounding leaves denormal numbers, which are slow
    return taps.astype(np.float32), reach
