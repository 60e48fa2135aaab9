import numpy as np
import pyloudnorm
import pytest

from challenge.audio.loudness import measure_loudness
from challenge.audio.tracks import Track

RATE = 48_000


@pytest.mark.parametrize("seconds", [0.5, 0.65, 0.75, 1.28, 1.85, 3.0])
@pytest.mark.parametrize("hertz", [25, 200, 1500, 9000])
def test_it_agrees_with_pyloudnorm_on_sound_with_pauses_and_an_offset(seconds, hertz):
    time = np.arange(round(seconds * RATE)) / RATE
    noise = np.random.default_rng(hertz).normal(0.02, 0.002, len(time))
    samples = (0.5 * np.sin(2 * np.pi * hertz * time) * (time % 1.5 < 0.6) + noise).astype(np.float32)
    expected = pyloudnorm.Meter(RATE).integrated_loudness(samples)
    assert measure_loudness(Track([samples]), RATE) == pytest.approx(expected, abs=0.001)


def test_silence_has_no_loudness():
    assert measure_loudness(Track([np.zeros(100, dtype=np.float32)]), RATE) == -np.inf
