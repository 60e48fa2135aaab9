"""The everyday work of a small challenge. Each case measures the source tree that it is given, on the same inputs."""

import re
from pathlib import Path

import click

from benchmarks.harness.stand_in_judge import StandInJudge
from benchmarks.installation import ROOT, Installation
from benchmarks.versus.workload import Figures, Workload, time_command


def rating(workload: Workload, tree: Path) -> Figures:
    output = workload.run_python(tree, ROOT / "benchmarks" / "rating_saves.py", "--count", workload.count)
    return {"save a rating": float(re.findall(r"CPU ([\d.]+) ms", output)[0])}


def leaderboard(workload: Workload, tree: Path) -> Figures:
    return _time_pages(workload, tree, "benchmarks.leaderboard")


def dashboard(workload: Workload, tree: Path) -> Figures:
    return _time_pages(workload, tree, "benchmarks.dashboard", "--seconds", 0)


def importing(workload: Workload, tree: Path) -> Figures:
    with workload.installation(tree) as installation:
        return _import_track1(workload, installation)


def timing(workload: Workload, tree: Path) -> Figures:
    with workload.installation(tree) as installation:
        figures = _import(installation, "humdial-track2", workload.track2 / "testset", workload.track2 / "submissions")
        return figures | {"run": time_command(installation, "run", "versus")}


def judge(workload: Workload, tree: Path) -> Figures:
    with workload.installation(tree) as installation, StandInJudge() as stand_in:
        _import_track1(workload, installation)
        installation.variables.update(stand_in.environment)
        milliseconds = time_command(installation, "run", "versus")
        if not stand_in.requests:
            raise click.ClickException(f"The run in {tree} never asked the judge.")
        return {"run": milliseconds}


def _time_pages(workload: Workload, tree: Path, module: str, *options: object) -> Figures:
    """Reads the table that the tree's own benchmark prints."""
    output = workload.run_python(tree, "-m", module, "--count", workload.count, "--repeats", 9, *options)
    header, _, *rows = (line.strip("| ").split(" | ") for line in output.splitlines() if line.startswith("|"))
    return {row[0]: float(row[header.index("Its CPU, ms")].strip("| ")) for row in rows}


def _import_track1(workload: Workload, installation: Installation) -> Figures:
    corpus = workload.track1
    return _import(installation, "humdial-track1", corpus / "testset", corpus / "submissions" / "Aurora.zip")


def _import(installation: Installation, protocol: str, testset: Path, package: Path) -> Figures:
    installation.measure("create", "versus", "--protocol", protocol)
    return {
        "import the test set": time_command(installation, "import", "testset", "versus", testset),
        "import a submission": time_command(installation, "import", "submission", "versus", package, "--team", "A"),
    }
