"""Track I: three stories, each told in three turns, and teams with the habits and slips of real ones."""

import json
import random
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from humdial.demo.corpus.lines import LANGUAGES, samples_of, text_of
from humdial.demo.corpus.wav_files import write_wav_file

EMOTIONS = {
    1: ("sadness", "anger", "neutral"),
    2: ("fear", "happiness", "neutral"),
    3: ("disgust", "surprise", "neutral"),
}
HEARD_TURN = 2  # the one that task 3 scores, and so the only one whose reply is listened to


@dataclass(frozen=True)
class Habits:
    rate: int = 16000
    channels: int = 1
    subtype: str = "PCM_16"
    gain: float = 1.0
    speed: float = 1.0
    stock_stories: tuple[int, ...] = ()  # answered with stock phrases
    signs_files: bool = False  # its name is in WAV tags and in absolute paths
    careless: bool = False  # a chat template, English for one Chinese story, a missing dialogue, BOM, CRLF, __MACOSX


TRACK1_TEAMS = {
    "Aurora": Habits(rate=24000),
    "Basalt": Habits(rate=22050, gain=0.15, stock_stories=(1, 2, 3), signs_files=True),
    "Cinder": Habits(rate=48000, channels=2, subtype="FLOAT", gain=1.3, careless=True),
    "Dune": Habits(rate=24000, speed=1.06),
    "Ember": Habits(rate=8000, speed=0.95, stock_stories=(3,)),
    "Fjord": Habits(rate=44100, speed=1.15, stock_stories=(2,)),
    "Garnet": Habits(rate=16000, gain=0.5, speed=0.9),
    "Harbor": Habits(rate=32000, speed=1.1, stock_stories=(1, 3)),
}


@dataclass(frozen=True)
class Dialogue:
    language: str
    task: int
    number: int

    @property
    def key(self) -> str:
        return f"task{self.task}_3_{self.language}_0001_{self.number:04d}"

    @property
    def story(self) -> int:
        return (self.number - 1) % 3 + 1

    @property
    def folder(self) -> str:
        return f"HD-Track1-T{self.task}"


def build_track1(
    out: Path,
    count: int = 3,
    *,
    teams: Sequence[str] = ("Aurora", "Basalt", "Cinder"),
    seed: int = 1,
    distinct: bool = False,
    zipped: bool = True,
    light: bool = False,
) -> None:
    """Writes `testset`, and each submission as `submissions/<Team>` and, if `zipped`, `submissions/<Team>.zip`.

    The texts repeat as the count grows. `distinct` numbers each reply, so that no cached verdict serves twice.
    A `light` corpus is quicker to import: each of the user's lines is one recording, and only scored replies are heard.
    """
    for language, task in product(LANGUAGES, (1, 2, 3)):
        dialogues = [Dialogue(language, task, number) for number in range(1, count + 1)]
        _write_testset(out / "testset" / "HD-Track1-Test" / language, dialogues, seed, light)
        for team in teams:
            folder = out / "submissions" / team / "HD-Track1" / language
            _write_replies(folder, team, dialogues, seed, distinct, light)
    for team in teams:
        folder = out / "submissions" / team
        if TRACK1_TEAMS[team].careless:
            clutter = folder / "__MACOSX" / "HD-Track1" / "zh" / "._HD-Track1-T1.jsonl"
            clutter.parent.mkdir(parents=True, exist_ok=True)
            clutter.write_bytes(b"\0\5\26\7")
        if zipped:
            pack(folder)


def pack(folder: Path) -> Path:
    """Writes `<folder>.zip`, lightly compressed."""
    target = folder.with_suffix(".zip")
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for path in sorted(folder.rglob("*")):
            archive.write(path, path.relative_to(folder))
    return target


def _write_testset(folder: Path, dialogues: list[Dialogue], seed: int, light: bool) -> None:
    lines = []
    for dialogue in dialogues:
        keys = (f"d{dialogue.story}t1", f"d{dialogue.story}t2", "q2" if dialogue.task == 2 else "q1")
        turns = []
        for turn, (key, emotion) in enumerate(zip(keys, EMOTIONS[dialogue.story], strict=True), 1):
            line, file = f"{dialogue.language}-user-{key}", f"{dialogue.folder}/{dialogue.key}_{turn}.wav"
            _write_audio(folder / file, line, Habits(), random.Random(f"{seed}/{line if light else file}"))
            turns.append({"turn_id": turn, "input_audio": file, "text": text_of(line), "emotion": emotion})
        lines.append({"dialogue_id": dialogue.key, "turns": turns})
    _write_lines(folder / f"{dialogues[0].folder}.jsonl", lines, windows=False)


def _write_replies(folder: Path, team: str, dialogues: list[Dialogue], seed: int, distinct: bool, light: bool) -> None:
    habits, lines = TRACK1_TEAMS[team], []
    template = "system\nYou are helpful.\nassistant\n" if habits.careless else ""
    for dialogue in dialogues:
        if habits.careless and dialogue == Dialogue("en", 2, 2):
            continue
        turns = []
        number = f" ({list(TRACK1_TEAMS).index(team)}.{dialogue.number})" if distinct else ""
        for turn in (1, 2, 3):
            line, name = reply_line(habits, dialogue.language, dialogue.story, turn), f"{dialogue.key}_{turn}"
            entry = {
                "turn_id": turn,
                "input_audio": f"{dialogue.folder}/{name}.wav",
                "response_text": template + text_of(line) + number,
            }
            if dialogue.task == 3 and (turn == HEARD_TURN or not light):
                place = f"/data/{team}/run7" if habits.signs_files else dialogue.folder
                entry["response_audio"] = f"{place}/{name}_response.wav"
                rng = random.Random(f"{seed}/{team}/{name}")
                _write_audio(folder / dialogue.folder / f"{name}_response.wav", line, habits, rng, team)
            turns.append(entry)
        lines.append({"dialogue_id": dialogue.key, "turns": turns})
    _write_lines(folder / f"{dialogues[0].folder}.jsonl", lines, windows=habits.careless)


def reply_line(habits: Habits, language: str, story: int, turn: int) -> str:
    language = "en" if habits.careless and story == 1 else language
    if story in habits.stock_stories:
        return f"{language}-stock-stock{turn}"
    return f"{language}-system-" + ("closing" if turn == 3 else f"d{story}t{turn}")


def _write_audio(path: Path, line: str, habits: Habits, rng: random.Random, team: str = "") -> None:
    """Writes a line with varied gain and padding, so that two files share a hash only if they share a seed."""
    samples = samples_of(line, round(habits.rate / habits.speed)) * habits.gain * rng.uniform(0.9, 1)
    samples = np.pad(samples, rng.randrange(habits.rate // 10, habits.rate // 4))
    artist = f"Team {team}" if habits.signs_files else ""
    write_wav_file(path, np.column_stack([samples] * habits.channels), habits.rate, habits.subtype, artist)


def _write_lines(path: Path, lines: list[dict[str, Any]], *, windows: bool) -> None:
    text = "".join(json.dumps(line, ensure_ascii=False) + "\n" for line in lines)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8-sig" if windows else "utf-8", newline="\r\n" if windows else "\n")
