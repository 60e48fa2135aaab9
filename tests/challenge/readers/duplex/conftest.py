import json
from pathlib import Path

import numpy as np
import pytest
import soundfile

from challenge.common.packages import Package
from challenge.protocol import load_protocol
from challenge.readers.intake import Intake, read_submission, read_testset

RATE = 8000


class Files:
    """Writes a small Track II package, file by file."""

    def __init__(self, root: Path, pitch=0.1):
        self.root = root
        self.pitch = pitch
        self.written = 0

    def path(self, name):
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        return self.root / name

    def audio(self, name, seconds=3.0):
        self.written += 1
        tone = 0.3 * np.sin(np.arange(round(seconds * RATE)) * (self.pitch + self.written / 1000))
        soundfile.write(self.path(name), tone, RATE)

    def json(self, name, value, encoding="utf-8"):
        self.path(name).write_text(json.dumps(value, ensure_ascii=False), encoding=encoding)

    def annotation(self, name, spans=((0.1, 0.9), (1.5, 2.0)), duration=3.0, **options):
        segments = [{"xmin": start, "xmax": end, "text": "你好，请问"} for start, end in spans]
        self.json(name, {"final_duration": duration, "speech_segments": segments}, **options)

    def words(self, name, *words):
        self.json(name, {"text": "", "chunks": [{"text": text, "timestamp": times} for text, *times in words]})

    def item(self, stem, annotation=".json", **options):
        folder, _, key = stem.rpartition("/")
        self.audio(f"{stem}.wav")
        self.audio(f"{folder}/clean_{key}.wav")
        self.annotation(stem + annotation, **options)


@pytest.fixture
def protocol():
    return load_protocol("humdial-track2")


@pytest.fixture
def inputs(tmp_path):
    return Files(tmp_path / "inputs")


@pytest.fixture
def outputs(tmp_path):
    return Files(tmp_path / "outputs", pitch=0.5)  # so that no output is a copy of an input


@pytest.fixture
def read(protocol):
    """read(path) gives a test set's items and its report; read(path, items) a submission's responses."""

    def read(path, items=None, stored=False, **options):
        with Package(path) as package:
            intake = Intake(package, options=options, keep=(lambda *_: None) if stored else None)
            found = read_testset(protocol, intake) if items is None else read_submission(protocol, intake, items)
        return found, intake.report

    return read
