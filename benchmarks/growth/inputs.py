"""Simulated tables and packages of any size. Their audio is as short as can be, so that the counts set the cost."""

import csv
import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
import soundfile

from humdial.demo.corpus import build_track2
from humdial.demo.corpus.lines import LANGUAGES

RATE = 16_000
REPLIES = {"en": "That sounds hard, and I am listening", "zh": "听起来很不容易，我在听"}
JUDGED = {task: [f"task{task}_d{number}" for number in (1, 2, 3)] for task in (1, 2)} | {3: ["task3_d1"]}
RATED = ("task3_d2", "task3_d3")


def write_table(path: Path, headings: str, rows: Iterable[Sequence[object]]) -> Path:
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([headings.split(), *rows])
    return path


def write_scores(path: Path, systems: int, raters: int, items: int, *, judged: bool = False) -> Path:
    """Every rater scores every clip, and so may a fair judge."""
    rng = Random(1)

    def rows() -> Iterator[Sequence[object]]:
        scorers = [(f"r{rater}", "human") for rater in range(raters)] + [("judge", "judge")] * judged
        for system, item in product(range(systems), range(items)):
            quality = rng.gauss(2.5 + system % 10 / 10, 0.7)
            for name, kind in scorers:
                yield name, kind, f"s{system}", f"i{item}", min(max(round(rng.gauss(quality, 0.7)), 1), 5)

    return write_table(path, "rater kind system item score", rows())


def write_choices(path: Path, systems: int, raters: int, items: int) -> Path:
    """On each item, each rater hears each system against another that is drawn at random."""
    rng = Random(1)
    rows = (
        (f"r{rater}", f"i{item}", f"s{system}", f"s{(system + rng.randrange(1, systems)) % systems}", rng.choice("ab"))
        for system, rater, item in product(range(systems), range(raters), range(items))
    )
    return write_table(path, "rater item system_a system_b choice", rows)


def write_components(path: Path, teams: int) -> Path:
    rng, keys = Random(1), [key for keys in (*JUDGED.values(), RATED) for key in keys]
    rows = (
        (f"Team {team}", language, *(round(rng.uniform(1, 5), 2) for _ in keys))
        for team, language in product(range(teams), LANGUAGES)
    )
    return write_table(path, " ".join(["team", "language", *keys]), rows)


def dialogue_key(language: str, task: int, number: int) -> str:
    return f"task{task}_{language}_{number:05}"


def write_dialogues(folder: Path, count: int, turns: int, team: int | None = None, *, audio: bool = True) -> Path:
    """Track I's test set, or a team's replies to it, with `count` dialogues for each language and task."""
    noise = np.random.default_rng(0 if team is None else team + 1)
    for language, task in product(LANGUAGES, JUDGED):
        name = folder / language / f"HD-Track1-T{task}"
        name.mkdir(parents=True)
        lines = []
        for key in (dialogue_key(language, task, number) for number in range(count)):
            said = [f"{REPLIES[language]} {team} {key[-5:]} {turn}" for turn in range(turns)]
            entries = [
                {"text": text, "emotion": "sadness"} if team is None else {"response_text": text} for text in said
            ]
            lines.append({"dialogue_id": key, "turns": entries})
            for turn in range(1, turns + 1) if audio and (team is None or task == 3) else ():
                file = name / f"{key}_{turn}{'' if team is None else '_response'}.wav"
                soundfile.write(file, noise.uniform(-0.3, 0.3, RATE // 10), RATE)
        _write_lines(name.with_suffix(".jsonl"), lines)
    return folder


def write_verdicts(path: Path, count: int) -> Path:
    rng = Random(1)
    lines = (
        {"dialogue_id": dialogue_key(language, task, number), "scores": {key: rng.choice([1, 3, 5]) for key in keys}}
        for language, (task, keys), number in product(LANGUAGES, JUDGED.items(), range(count))
    )
    return _write_lines(path, lines)


def write_ratings(path: Path, count: int, teams: int, raters: int) -> Path:
    rng, rows = Random(1), []
    for language, rater, team, number in product(LANGUAGES, range(raters), range(teams), range(count)):
        scores = [rng.randint(1, 3) + team % 3 for _ in RATED]
        rows.append((f"{language}{rater}", f"Team {team}", dialogue_key(language, 3, number), language, *scores))
    return write_table(path, " ".join(["rater system item language", *RATED]), rows)


def write_duplex(folder: Path, count: int, length: int) -> Path:
    """Track II's test set and Attentive's outputs. Each recording is played `length` times over."""
    build_track2(folder, count, teams=["Attentive"], transcripts=True)
    for file in folder.rglob("*.wav") if length > 1 else ():
        samples, rate = soundfile.read(file, dtype="int16")
        soundfile.write(file, np.tile(samples, length), rate)
    return folder


def _write_lines(path: Path, lines: Iterable[dict[str, Any]]) -> Path:
    path.write_text("".join(json.dumps(line, ensure_ascii=False) + "\n" for line in lines), encoding="utf-8")
    return path
