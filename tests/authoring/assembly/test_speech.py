import numpy as np
import pytest

from authoring.assembly.speech import RATE, count_clipped, find_speech, to_mono
from benchmarks.speech_edges import Room, errors
from challenge.audio.decoding import Sound
from humdial.demo.corpus.lines import samples_of

# Among them are ends in a quiet consonant and in a steady nasal, and the shortest lines.
LINES = ["en-user-ask", "en-user-q1", "en-user-pause2", "en-user-backchannel", "zh-user-deny", "zh-user-backchannel"]


def noise(length, decibels, seed=0):
    return np.random.default_rng(seed).standard_normal(length) * 10 ** (decibels / 20)


def white(samples):
    return samples + noise(len(samples), -50)


def hum(samples):
    return samples + noise(len(samples), -65) + 0.01 * np.sin(np.arange(len(samples)) * 2 * np.pi * 50 / RATE)


def keys(samples):
    """The key that starts the recording, and the one that stops it."""
    samples = samples + noise(len(samples), -60)
    for start in (1500, len(samples) - 2500):
        samples[start : start + 800] += noise(800, -10) * np.exp(-np.arange(800) / 150)
    return samples


def zeros_around_noise(samples):
    samples = white(samples)
    samples[:2000] = samples[-2000:] = 0
    return samples


@pytest.mark.parametrize(
    ("room", "seconds", "fade"),
    [
        (np.copy, 0, 0),
        (np.copy, 1, 0),
        (np.copy, 1, 0.15),
        (white, 1, 0),
        (white, 0.2, 0),
        (hum, 1, 0),
        (hum, 1, 0.1),
        (keys, 1, 0),
        (zeros_around_noise, 1, 0),
    ],
)
def test_the_edges_lie_within_50_ms_of_the_speech(room, seconds, fade):
    for name in LINES:
        voice, before = samples_of(name, RATE).astype(float), round(seconds * RATE)
        if ramp := round(fade * RATE):
            voice[:ramp] *= np.linspace(0, 1, ramp)
            voice[-ramp:] *= np.linspace(1, 0, ramp)

        speech = find_speech(room(np.pad(voice, before)).astype(np.float32))

        assert abs(speech.start - before) <= 0.05 * RATE, name
        assert abs(speech.end - before - len(voice)) <= 0.05 * RATE, name
        kept = voice[max(speech.start - before, 0) : speech.end - before]
        assert np.square(kept).sum() > 0.9999 * np.square(voice).sum(), name


@pytest.mark.parametrize("breaths", [(-35, 0.1), (-25, 0.1), (-25, 0.4)])
def test_a_breath_before_or_after_the_words_is_not_timed_as_speech(breaths):
    assert max(max(errors(name, Room(breaths=breaths))[:2]) for name in LINES) <= 50


def test_a_last_ch_is_no_breath():
    assert not find_speech(samples_of("en-user-q2", RATE)).has_breathy_edge


def test_a_faint_hiss_before_a_closure_is_no_breath():
    """As in "stop"."""
    hiss = np.diff(noise(3503, -55), 3)
    voice = np.concatenate([hiss, np.zeros(1400), samples_of("en-user-ask", RATE)])

    assert abs(find_speech(np.pad(voice, RATE).astype(np.float32)).start - RATE) <= 0.05 * RATE


def test_a_long_soft_consonant_is_not_taken_for_the_room():
    voice = np.concatenate([noise(4000, -42), samples_of("en-user-ask", RATE)])

    assert abs(find_speech(np.pad(voice, RATE).astype(np.float32)).start - RATE) <= 0.05 * RATE


@pytest.mark.parametrize(
    "samples", [np.zeros(0), np.zeros(RATE), noise(RATE, -70), noise(RATE, -40), keys(np.zeros(RATE))]
)
def test_silence_noise_and_clicks_are_no_speech(samples):
    assert find_speech(samples.astype(np.float32)) is None


def test_normalised_speech_is_not_clipped_but_overdriven_speech_is():
    voice = samples_of("en-user-ask", RATE)
    voice = voice / np.abs(voice).max()

    assert count_clipped(voice[:, None]) == 0
    assert count_clipped(0.8 * np.sin(np.arange(48_000) * 2 * np.pi * 200 / 48_000)[:, None]) == 0
    assert count_clipped((3 * voice).clip(-1, 1)[:, None]) > 100


@pytest.mark.parametrize("right", [-1, 0, 1])
def test_no_second_channel_costs_the_voice_its_level(right):
    voice = samples_of("en-user-ask", RATE)

    assert np.array_equal(to_mono(Sound(np.stack([voice, right * voice], axis=1), RATE)), voice)
