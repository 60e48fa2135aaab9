"""How far assembly's annotations lie from the speech: the corpus's voices, in simulated rooms.

python -m benchmarks.speech_edges
"""

from collections.abc import Callable
from importlib.resources import files
from typing import NamedTuple

import numpy as np
from scipy.signal import butter, fftconvolve, lfilter

from authoring.assembly.speech import LEAST_ABOVE_NOISE, RATE, Floats, find_speech
from humdial.demo.corpus.lines import samples_of


def white(decibels: float) -> Callable[[int], Floats]:
    """Seeded by its length, so that a line gets the same noise whatever was drawn before."""
    return lambda length: np.random.default_rng(length).normal(0, 10 ** (decibels / 20), length)


def rumble(length: int) -> Floats:
    noise: Floats = lfilter([1], [1, -0.95], white(0)(length))
    return noise / noise.std() * 10 ** (-50 / 20)


def keys(length: int) -> Floats:
    room = white(-60)(length)
    for start in (1500, length - 2500):
        room[start : start + 800] += white(-10)(800) * np.exp(-np.arange(800) / 150)
    return room


def breath(voice: Floats, decibels: float) -> Floats:
    """A swell of 0.4 s with the resonances of an open mouth, this far below the voice's loudest tenth of a second."""
    length = round(0.4 * RATE)
    bands = [((400, 700), 0.7), ((1300, 2000), 1), ((2300, 3000), 0.6), ((3000, 7000), 0.15)]
    sound = sum(gain * lfilter(*butter(2, band, "band", fs=RATE), white(0)(length)) for band, gain in bands)
    loudest = np.sqrt(fftconvolve(np.square(voice), np.ones(RATE // 10) / (RATE // 10)).max())
    swell: Floats = sound / np.std(sound) * np.sqrt(np.hanning(length)) * loudest * 10 ** (decibels / 20)
    return swell


def echo(seconds: float) -> Floats:
    """The response of a room with this reverberation time, 15 dB under the direct sound as at a near microphone."""
    length = round(seconds * RATE)
    tail = white(0)(length) * 10 ** (-3 * np.arange(length) / length)
    return np.concatenate([[1], tail / np.linalg.norm(tail) * 10 ** (-15 / 20)])


class Room(NamedTuple):
    sound: Callable[[int], Floats] = white(-60)
    seconds: float = 1  # on each side of the speech
    fade: float = 0  # seconds over which the speech fades in and out
    breaths: tuple[float, float] | None = None  # one on each side: their decibels, and their seconds from the speech
    reverberation: float = 0


ROOMS = {
    "cut tightly": Room(np.zeros, 0),
    "digital silence": Room(np.zeros),
    "white noise at -60 dBFS": Room(),
    "the same, 20 s on each side": Room(seconds=20),
    "the same, soft onsets and ends": Room(fade=0.1),
    "the same, with key clicks": Room(keys),
    "the same, breaths at -35 dB, 0.1 s away": Room(breaths=(-35, 0.1)),
    "the same, breaths at -25 dB, 0.1 s away": Room(breaths=(-25, 0.1)),
    "the same, breaths at -25 dB, 0.4 s away": Room(breaths=(-25, 0.4)),
    "the same, breaths at -25 dB, touching": Room(breaths=(-25, 0)),
    "the same, gasps at -10 dB, 0.1 s away": Room(breaths=(-10, 0.1)),
    "the same, reverberation of 0.15 s": Room(reverberation=0.15),
    "the same, reverberation of 0.4 s": Room(reverberation=0.4),
    "rumble at -50 dBFS": Room(rumble),
    "white noise at -50 dBFS": Room(white(-50)),
    "white noise at -40 dBFS": Room(white(-40)),
    "reverberation of 0.25 s": Room(reverberation=0.25),
    "reverberation of 0.8 s": Room(reverberation=0.8),
}


def recorded(name: str, room: Room) -> Floats:
    voice, before = samples_of(name, RATE).astype(float), round(room.seconds * RATE)
    if ramp := round(room.fade * RATE):
        voice[:ramp] *= np.linspace(0, 1, ramp)
        voice[-ramp:] *= np.linspace(1, 0, ramp)
    take = np.pad(voice, before)
    if room.breaths:
        sound, distance = breath(voice, room.breaths[0]), round(room.breaths[1] * RATE)
        for start in (before - distance - len(sound), before + len(voice) + distance):
            take[start : start + len(sound)] += sound
    if room.reverberation:
        take = fftconvolve(take, echo(room.reverberation))[: len(take)]
    return take + room.sound(len(take))


def errors(name: str, room: Room) -> tuple[float, float, bool, bool, bool]:
    """Of the start and of the end, in milliseconds, and whether assembly finds a breath, noise and an echo."""
    take, before = recorded(name, room), round(room.seconds * RATE)
    speech = find_speech(take.astype(np.float32))
    assert speech
    start, end = abs(speech.start - before), abs(speech.end - len(take) + before)
    is_noisy = speech.above_noise < LEAST_ABOVE_NOISE
    return start * 1000 / RATE, end * 1000 / RATE, speech.has_breathy_edge, is_noisy, speech.dies_away


def main() -> None:
    voices = (files("humdial.demo.corpus") / "voices").iterdir()
    names = sorted(each.name.removesuffix(".ogg") for each in voices if "-user-" in each.name or "-other-" in each.name)
    for title, room in ROOMS.items():
        found = np.array([errors(name, room) for name in names])
        near, (start, end) = (found.max(axis=1) <= 50).sum(), found.max(axis=0)[:2]
        worst = f"worst start {start:.0f} ms, end {end:.0f} ms"
        signs = "breaths {:.0f}, noise {:.0f}, echo {:.0f}".format(*found[:, 2:].sum(axis=0))
        print(f"{title:40} within 50 ms: {near} of {len(found)}; {worst}; {signs}")


if __name__ == "__main__":
    main()
