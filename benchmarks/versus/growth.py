"""Work that once grew faster than its input, at one size and at ten times that. Start-up is not counted."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import soundfile

from benchmarks.growth import inputs
from benchmarks.installation import ROOT
from benchmarks.versus.workload import Figures, Workload
from humdial.demo.corpus.lines import samples_of

REPLY_RATE = 24_000


def calibrate(workload: Workload, tree: Path) -> Figures:
    def write(path: Path, systems: int) -> None:
        inputs.write_scores(path, systems, raters=3, items=10, judged=True)

    return _grow(workload, tree, "calibrate", "systems.csv", 5 * workload.count, write, "--json")


def gold(workload: Workload, tree: Path) -> Figures:
    def write(path: Path, seconds: int) -> None:
        speech = samples_of("en-system-d1t1", REPLY_RATE)
        with soundfile.SoundFile(path, "w", REPLY_RATE, 1) as file:
            for _ in range(seconds):
                file.write(np.resize(speech, REPLY_RATE))

    return _grow(workload, tree, "gold", "seconds.wav", min(workload.count * 9 // 2, 90), write)


def check(workload: Workload, tree: Path) -> Figures:
    def write(path: Path, turns: int) -> None:
        inputs.write_dialogues(path, 1, turns, team=0, audio=False)

    return _grow(workload, tree, "check", "turns", 10 * workload.count, write, "--protocol", "humdial-track1")


def _grow(
    workload: Workload, tree: Path, work: str, name: str, size: int, write: Callable[[Path, int], None], *options: str
) -> Figures:
    """`name` is the axis, with the ending of the input's file."""
    paths = {each: workload.folder / f"{each}-{name}" for each in (2, size, 10 * size)}
    for each, path in paths.items():
        if not path.exists():
            write(path, each)
    script, axis = ROOT / "benchmarks" / "growth" / "warm.py", Path(name).stem
    (small, _), (large, peak) = (
        map(float, workload.run_python(tree, script, work, paths[2], paths[each], *options).split())
        for each in (size, 10 * size)
    )
    return {
        f"{size:,} {axis}": small,
        f"{10 * size:,} {axis}": large,
        "the larger over the smaller, times": large / small,
        "the larger's whole process, peak MB": peak,
    }
