"""The recorded lines. A line's name is <language>-<speaker>-<key>."""

import json
from functools import cache
from pathlib import Path

import numpy as np
import numpy.typing as npt
import soundfile
import soxr

LANGUAGES = ("zh", "en")
_HERE = Path(__file__).parent


@cache
def _script() -> dict[str, dict[str, dict[str, str]]]:
    return json.loads((_HERE / "lines.json").read_text(encoding="utf-8"))


def text_of(name: str) -> str:
    language, speaker, key = name.split("-")
    return _script()[language][speaker][key]


@cache
def samples_of(name: str, rate: int) -> npt.NDArray[np.float32]:
    samples, recorded_rate = soundfile.read(_HERE / "voices" / f"{name}.ogg", dtype="float32")
    return samples if rate == recorded_rate else soxr.resample(samples, recorded_rate, rate)
