"""A test set that is being built: its table of lines and recordings, and then its actors and takes."""

from itertools import product
from pathlib import Path
from random import Random

import numpy as np
import soundfile

from authoring.domain.actors import add_actor, invite_actor, record_consent
from authoring.domain.assemblies import start_assembly
from authoring.domain.casting import cast_lines
from authoring.domain.takes import store_take
from authoring.models import Take
from benchmarks.growth.inputs import RATE, write_table
from challenge.jobs.execution import run_due_jobs
from challenge.models import Challenge
from humdial.demo.corpus.lines import samples_of

EMOTIONS = ("sad", "angry", "neutral")


def write_lines(folder: Path, count: int) -> None:
    """`lines.csv` with `count` dialogues of made-up words, and `recordings`, which all say the same."""
    rng, voice = Random(1), np.pad(samples_of("en-user-backchannel", RATE), RATE // 4)
    (folder / "recordings").mkdir()
    rows = []
    for item, (line, emotion) in product(range(count), enumerate(EMOTIONS, 1)):
        words = " ".join(f"word{rng.randrange(1000)}" for _ in range(8))
        rows.append((f"s{item}", "en", "task1", line, "user", f"{words}?", emotion, "approved"))
        soundfile.write(folder / "recordings" / f"s{item}_{line}.wav", voice, RATE)
    write_table(folder / "lines.csv", "item language task line speaker text emotion status", rows)


def add_actors(count: int) -> None:
    for number in range(count):
        actor = add_actor(Challenge.objects.get(), f"Simulated actor {number}", "en", "test", by=None)
        invite_actor(actor, by=None)
        record_consent(actor, "Simulated.")


def store_takes(folder: Path) -> None:
    """Those of every second script are accepted, and the others wait for review."""
    for line in cast_lines(Challenge.objects.get()).select_related("script"):
        audio = (folder / "recordings" / f"{line.script.item}_{line.number}.wav").read_bytes()
        take = store_take(line, audio, source=Take.Source.BOOTH)
        if line.script_id % 2:
            Take.objects.filter(pk=take.pk).update(state=Take.State.ACCEPTED)


def assemble_takes() -> None:
    start_assembly(Challenge.objects.get(), "test", by=None)
    run_due_jobs(["default"])
