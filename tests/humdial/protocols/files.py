"""Small packages, with speech from the demo's corpus."""

import json
from pathlib import Path

import numpy as np
import soundfile

import humdial.demo.corpus

VOICES = Path(humdial.demo.corpus.__file__).parent / "voices"


def write_json(path, value):
    path.parent.mkdir(parents=True, exist_ok=True)
    lines = value if path.suffix == ".jsonl" else [value]
    path.write_text("".join(json.dumps(line, ensure_ascii=False) + "\n" for line in lines), encoding="utf-8")


def write_audio(path, seconds=1.0, speech=((0, "en-system-backchannel"),), channels=1):
    """`speech` places recordings, by their start, on the last channel."""
    rate = soundfile.info(VOICES / "en-user-q1.ogg").samplerate
    samples = np.zeros((round(seconds * rate), channels), dtype="float32")
    for start, name in speech:
        voice = soundfile.read(VOICES / f"{name}.ogg", dtype="float32")[0][: len(samples) - round(start * rate)]
        samples[round(start * rate) : round(start * rate) + len(voice), -1] = voice
    path.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path, samples, rate)


def timed_words(text, start, end):
    words = text.split()
    step = (end - start) / max(len(words), 1)
    return [(word, start + place * step, start + (place + 1) * step) for place, word in enumerate(words)]
