"""Compares the CPU time of the working tree with that of a git revision, on small simulated challenges.

The two take turns at each benchmark, and each figure is the least of its rounds. A ratio above 1 means that the working
tree is slower. Both use this Python's packages, and a command's time includes its start-up. Use an idle machine.
"""

import compileall
import subprocess
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path

import click

from benchmarks.installation import ROOT
from benchmarks.versus import boards, demo, everyday, growth, raters, transcription
from benchmarks.versus.workload import Figures, Workload

TOLERATED_RATIO = 1.1

BENCHMARKS: dict[str, Callable[[Workload, Path], Figures]] = {
    "rating": everyday.rating,
    "raters": raters.raters,
    "importing": everyday.importing,
    "leaderboard": everyday.leaderboard,
    "dashboard": everyday.dashboard,
    "many-ratings": boards.many_ratings,
    "many-teams": boards.many_teams,
    "full-duplex": boards.full_duplex,
    "timing": everyday.timing,
    "judge": everyday.judge,
    "calibrate": growth.calibrate,
    "gold": growth.gold,
    "check": growth.check,
    "demo": demo.first_start,
    "transcription": transcription.transcription,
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
            for package in tree.glob("*/__init__.py"):
                if package.parent.name != "tests":
                    compileall.compile_dir(package.parent, quiet=1)
        click.echo(f"| Benchmark | Figure | {revision}, CPU ms | Working tree, CPU ms | Ratio |\n" + "|---" * 5 + "|")
        for name in only or BENCHMARKS:
            for cells in compare(BENCHMARKS[name], workload, old, rounds):
                click.echo(f"| {name} | {cells} |")


if __name__ == "__main__":
    main()
