"""Lines placed on one clock, written as audio and as word times."""

import json
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from humdial.demo.corpus.lines import samples_of, text_of
from humdial.demo.corpus.wav_files import write_wav_file


class Utterance:
    """One line, perhaps cut short."""

    def __init__(self, line: str, start: float, stop: float = math.inf) -> None:
        self.line, self.start = line, round(start, 2)
        self.length = len(samples_of(line, 16000)) / 16000
        self.end = round(min(self.start + self.length, stop), 2)

    def words(self) -> list[dict[str, Any]]:
        """Spread evenly over the line: scripted times, not a recogniser's."""
        tokens = re.findall(r"\w" if self.line.startswith("zh") else r"\S+", text_of(self.line))
        edges = [round(self.start + n * self.length / len(tokens), 3) for n in range(len(tokens) + 1)]
        return [
            {"text": token, "timestamp": edges[n : n + 2]}
            for n, token in enumerate(tokens)
            if edges[n + 1] <= self.end + 0.01
        ]


@dataclass(frozen=True)
class Recorder:
    rate: int
    gain: float
    transcript_suffix: str | None

    def write(self, path: Path, utterances: Sequence[Utterance], seconds: float) -> None:
        samples = np.zeros(round(seconds * self.rate), dtype=np.float32)
        for utterance in utterances:
            first = round(utterance.start * self.rate)
            length = min(round((utterance.end - utterance.start) * self.rate), len(samples) - first)
            part = samples_of(utterance.line, self.rate)[:length]
            samples[first : first + len(part)] += self.gain * part
        write_wav_file(path, samples, self.rate)
        if self.transcript_suffix:
            chunks = [word for utterance in utterances for word in utterance.words() if word["timestamp"][1] <= seconds]
            transcript = {"text": " ".join(chunk["text"] for chunk in chunks), "chunks": chunks}
            write_json(path.with_name(path.stem + self.transcript_suffix), transcript)


def write_json(path: Path, value: object) -> None:
    path.write_text(json.dumps(value, ensure_ascii=False), encoding="utf-8")
