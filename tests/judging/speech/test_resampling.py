import math

import numpy as np
import pytest

from judging.speech.resampling import resample


def by_definition(samples, rate):
    cutoff = 0.99 * min(rate, 16000)
    times = np.arange(math.ceil(len(samples) * 16000 / rate)) / 16000
    distance = np.subtract.outer(times, np.arange(len(samples)) / rate) * cutoff
    window = np.where(np.abs(distance) < 6, np.cos(distance * np.pi / 12) ** 2, 0)
    return (np.sinc(distance) * window * cutoff / rate) @ samples


@pytest.mark.parametrize("rate", [8000, 11025, 22050, 24000, 44100, 48000, 192000])
@pytest.mark.parametrize("length", [1, 48, 1001])
def test_equals_the_windowed_sinc_sum(rate, length):
    samples = np.random.default_rng(rate).uniform(-1, 1, length).astype(np.float32)
    np.testing.assert_allclose(resample(samples, rate), by_definition(samples, rate), atol=1e-5)


def test_an_odd_rate_keeps_pitch_and_length():
    tone = np.sin(2 * np.pi * 440 * np.arange(44101) / 44101).astype(np.float32)
    resampled = resample(tone, 44101)
    assert (len(resampled), np.abs(np.fft.rfft(resampled)).argmax()) == (16000, 440)
