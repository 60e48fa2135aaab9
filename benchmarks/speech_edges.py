"""How far assembly's annotations lie from the speech: the corpus's voices, in simulated rooms.

python -m benchmarks.speech_edges
"""

from collections.abc import Callable
from importlib.resources import files

import numpy as np
from scipy.signal import lfilter

from authoring.assembly.speech import RATE, Floats, find_speech
from humdial.demo.corpus.lines import samples_of

DICE = np.random.default_rng(0)


def white(decibels: float) -> Callable[[int], Floats]:
    return lambda length: DICE.normal(0, 10 ** (decibels / 20), length)


def rumble(length: int) -> Floats:
    noise: Floats = lfilter([1], [1, -0.95], DICE.standard_normal(length))
    return noise / noise.std() * 10 ** (-50 / 20)


def keys(length: int) -> Floats:
    room = white(-60)(length)
    for start in (1500, length - 2500):
        room[start : start + 800] += white(-10)(800) * np.exp(-np.arange(800) / 150)
    return room


# The room's sound, its seconds on each side of the speech, and the seconds over which the speech fades in and out.
ROOMS: dict[str, tuple[Callable[[int], Floats], float, float]] = {
    "cut tightly": (np.zeros, 0, 0),
    "digital silence": (np.zeros, 1, 0),
    "white noise at -60 dBFS": (white(-60), 1, 0),
    "the same, soft onsets and ends": (white(-60), 1, 0.1),
    "the same, with key clicks": (keys, 1, 0),
    "rumble at -50 dBFS": (rumble, 1, 0),
    "white noise at -50 dBFS": (white(-50), 1, 0),
    "white noise at -40 dBFS": (white(-40), 1, 0),
}


def errors(name: str, room: Callable[[int], Floats], seconds: float, fade: float) -> float:
    """Of the worse edge, in milliseconds."""
    voice, before = samples_of(name, RATE).astype(float), round(seconds * RATE)
    if ramp := round(fade * RATE):
        voice[:ramp] *= np.linspace(0, 1, ramp)
        voice[-ramp:] *= np.linspace(1, 0, ramp)
    speech = find_speech((np.pad(voice, before) + room(len(voice) + 2 * before)).astype(np.float32))
    assert speech
    return max(abs(speech.start - before), abs(speech.end - before - len(voice))) * 1000 / RATE


def main() -> None:
    voices = (files("humdial.demo.corpus") / "voices").iterdir()
    names = sorted(each.name.removesuffix(".ogg") for each in voices if "-user-" in each.name or "-other-" in each.name)
    for title, conditions in ROOMS.items():
        found = np.array([errors(name, *conditions) for name in names])
        print(f"{title:32} within 50 ms: {(found <= 50).sum()} of {len(found)}; worst {found.max():.0f} ms")


if __name__ == "__main__":
    main()
