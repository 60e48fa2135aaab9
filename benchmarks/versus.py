"""Compares the CPU time of the working tree with that of a git revision, on small simulated challenges.

The two take turns at each benchmark, and each figure is the least of its rounds. A ratio above 1 means that the working
tree is slower. Both use this Python's packages, and a command's time includes its start-up. Use an idle machine.
"""

import compileall
import re
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import click

from benchmarks.harness.stand_in_judge import StandInJudge
from benchmarks.installation import ROOT, Installation
from humdial.demo.corpus import build_track1, build_track2

PACKAGES = ("humdial", "scoring", "annotation", "judging", "driving", "challenge")
TOLERATED_RATIO = 1.1

Figures = dict[str, float]  # CPU milliseconds, by name


@dataclass
class Workload:
    """Each method measures the source tree that it is given, on the same inputs."""

    folder: Path
    count: int

    def rating(self, tree: Path) -> Figures:
        output = self._run_python(tree, ROOT / "benchmarks" / "rating_saves.py", "--count", self.count)
        return {"save a rating": float(re.findall(r"CPU ([\d.]+) ms", output)[0])}

    def leaderboard(self, tree: Path) -> Figures:
        return self._time_pages(tree, "benchmarks.leaderboard")

    def dashboard(self, tree: Path) -> Figures:
        return self._time_pages(tree, "benchmarks.dashboard", "--seconds", 0)

    def importing(self, tree: Path) -> Figures:
        with self._installation(tree) as installation:
            return _import(installation, "humdial-track1", self._track1 / "testset", self._track1_package)

    def timing(self, tree: Path) -> Figures:
        with self._installation(tree) as installation:
            figures = _import(installation, "humdial-track2", self._track2 / "testset", self._track2 / "submissions")
            return figures | {"run": _time_command(installation, "run", "versus")}

    def judge(self, tree: Path) -> Figures:
        with self._installation(tree) as installation, StandInJudge() as judge:
            _import(installation, "humdial-track1", self._track1 / "testset", self._track1_package)
            installation.variables.update(judge.environment)
            milliseconds = _time_command(installation, "run", "versus")
            if not judge.requests:
                raise click.ClickException(f"The run in {tree} never asked the judge.")
            return {"run": milliseconds}

    @cached_property
    def _track1(self) -> Path:
        build_track1(self.folder / "track1", self.count, teams=["Aurora"], distinct=True)
        return self.folder / "track1"

    @property
    def _track1_package(self) -> Path:
        return self._track1 / "submissions" / "Aurora.zip"

    @cached_property
    def _track2(self) -> Path:
        build_track2(self.folder / "track2", max(self.count // 15, 1), teams=["Attentive"])
        return self.folder / "track2"

    @contextmanager
    def _installation(self, tree: Path) -> Iterator[Installation]:
        with tempfile.TemporaryDirectory(dir=self.folder) as home:
            yield Installation(Path(home), {"PYTHONPATH": str(tree)})

    def _run_python(self, tree: Path, *arguments: object) -> str:
        with self._installation(tree) as installation:
            command = [sys.executable, "-P", *map(str, arguments)]
            return subprocess.check_output(command, env=installation.environment, cwd=tree, encoding="utf-8")

    def _time_pages(self, tree: Path, module: str, *options: object) -> Figures:
        """Reads the table that the tree's own benchmark prints."""
        output = self._run_python(tree, "-m", module, "--count", self.count, "--repeats", 9, *options)
        header, _, *rows = (line.strip("| ").split(" | ") for line in output.splitlines() if line.startswith("|"))
        return {row[0]: float(row[header.index("Its CPU, ms")].strip("| ")) for row in rows}


BENCHMARKS: dict[str, Callable[[Workload, Path], Figures]] = {
    "rating": Workload.rating,
    "importing": Workload.importing,
    "leaderboard": Workload.leaderboard,
    "dashboard": Workload.dashboard,
    "timing": Workload.timing,
    "judge": Workload.judge,
}


def _time_command(installation: Installation, *arguments: object) -> float:
    return 1000 * installation.measure(*arguments).cpu_seconds


def _import(installation: Installation, protocol: str, testset: Path, package: Path) -> Figures:
    installation.measure("create", "versus", "--protocol", protocol)
    return {
        "import the test set": _time_command(installation, "import", "testset", "versus", testset),
        "import a submission": _time_command(installation, "import", "submission", "versus", package, "--team", "A"),
    }


def copy_revision(revision: str, folder: Path) -> Path:
    archive = subprocess.run(["git", "archive", "--end-of-options", revision], cwd=ROOT, capture_output=True)
    if archive.returncode:
        raise click.BadParameter(archive.stderr.decode(), param_hint="REVISION")
    folder.mkdir()
    subprocess.run(["tar", "-x"], input=archive.stdout, cwd=folder, check=True)
    return folder


def compare(measure: Callable[[Workload, Path], Figures], workload: Workload, old: Path, rounds: int) -> Iterator[str]:
    """The table's cells for each figure. Who goes first alternates, in case the machine's speed drifts."""
    seen: dict[str, dict[Path, list[float]]] = defaultdict(lambda: defaultdict(list))
    for number in range(rounds):
        for tree in (ROOT, old) if number % 2 else (old, ROOT):
            for name, milliseconds in measure(workload, tree).items():
                seen[name][tree].append(milliseconds)
    for name, by_tree in seen.items():
        before, after = (min(by_tree[tree], default=0) for tree in (old, ROOT))
        ratio = f"{after / before:.2f}" + " slower" * (after > TOLERATED_RATIO * before) if before and after else "none"
        yield f"{name} | {before:,.1f} | {after:,.1f} | {ratio}"


@click.command(help=__doc__)
@click.argument("revision")
@click.option("--only", multiple=True, type=click.Choice(list(BENCHMARKS)), help="May be repeated; the default is all.")
@click.option("--count", default=20, type=click.IntRange(2), help="Track I's dialogues for each language and task.")
@click.option("--rounds", default=1, type=click.IntRange(1), show_default=True)
def main(revision: str, only: tuple[str, ...], count: int, rounds: int) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        old, workload = copy_revision(revision, Path(scratch, "revision")), Workload(Path(scratch), count)
        for tree in (old, ROOT):  # Neither side should be charged for compiling its source.
            for package in PACKAGES:
                compileall.compile_dir(tree / package, quiet=1)
        click.echo(f"| Benchmark | Figure | {revision}, CPU ms | Working tree, CPU ms | Ratio |\n" + "|---" * 5 + "|")
        for name in only or BENCHMARKS:
            for cells in compare(BENCHMARKS[name], workload, old, rounds):
                click.echo(f"| {name} | {cells} |")


if __name__ == "__main__":
    main()
