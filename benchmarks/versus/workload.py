"""What every case has to work with: a scratch folder, a size, shared inputs, and ways to run a source tree."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from benchmarks.installation import Installation
from humdial.demo.corpus import build_track1, build_track2

Figures = dict[str, float]  # CPU milliseconds by name, unless the name gives another unit


@dataclass
class Workload:
    folder: Path
    count: int

    @cached_property
    def track1(self) -> Path:
        build_track1(self.folder / "track1", self.count, teams=["Aurora"], distinct=True)
        return self.folder / "track1"

    @cached_property
    def track2(self) -> Path:
        build_track2(self.folder / "track2", max(self.count // 15, 1), teams=["Attentive"])
        return self.folder / "track2"

    @contextmanager
    def installation(self, tree: Path) -> Iterator[Installation]:
        with tempfile.TemporaryDirectory(dir=self.folder) as home:
            yield Installation(Path(home), {"PYTHONPATH": str(tree)})

    def run_python(self, tree: Path, *arguments: object) -> str:
        with self.installation(tree) as installation:
            command = [sys.executable, "-P", *map(str, arguments)]
            return subprocess.check_output(command, env=installation.environment, cwd=tree, encoding="utf-8")


def time_command(installation: Installation, *arguments: object) -> float:
    return 1000 * installation.measure(*arguments).cpu_seconds
