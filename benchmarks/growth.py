"""How Track II's import and measuring grow with the test set, and whether a killed run repeats work.

It runs the real commands on a simulated test set and one team. A count of 50 needs 6 GB of free disk.
"""

import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path
from typing import Any

import click

from benchmarks.installation import Cost, Installation, kill_tree, wait_for
from humdial.demo.corpus import build_track2

MEMORY_TARGET_MB = 500
ITEMS_PER_COUNT = 20  # two languages, ten scenarios
TEAM = "Attentive"


@click.command(help=__doc__)
@click.argument("counts", nargs=-1, type=int)
def main(counts: tuple[int, ...]) -> None:
    counts = counts or (5, 20, 50)
    print(f"{'count':>5} {'step':<18}{'wall s':>8}{'CPU s':>8}{'peak MB':>9}{'CPU ms for each added item':>28}")
    earlier: dict[str, tuple[int, float]] = {}
    for count in counts:
        for step, cost in run_steps(count).items():
            last_count, last_cpu = earlier.get(step, (count, 0))
            added = (count - last_count) * ITEMS_PER_COUNT
            slope = f"{1000 * (cost.cpu_seconds - last_cpu) / added:.1f}" if added else ""
            figures = f"{cost.seconds:>8.1f}{cost.cpu_seconds:>8.1f}{cost.megabytes:>9.0f}{slope:>28}"
            print(f"{count:>5} {step:<18}{figures}", flush=True)
            earlier[step] = count, cost.cpu_seconds
    print(f"targets: an even cost for each added item, and imports under {MEMORY_TARGET_MB} MB")
    interrupt(counts[0])


def prepare(scratch: Path, count: int) -> tuple[Installation, dict[str, list[object]]]:
    build_track2(scratch, count, teams=[TEAM], transcripts=True)
    installation = Installation(scratch / "home")
    installation.run("create", "growth", "--protocol", "humdial-track2")
    team = [scratch / "submissions" / TEAM, "--team", TEAM, "--transcripts"]
    imports: dict[str, list[object]] = {
        "import testset": ["import", "testset", "growth", scratch / "testset"],
        "import submission": ["import", "submission", "growth", *team],
    }
    return installation, imports


def run_steps(count: int) -> dict[str, Cost]:
    with tempfile.TemporaryDirectory() as scratch:
        installation, imports = prepare(Path(scratch), count)
        return {
            step: installation.measure(*command) for step, command in (imports | {"run": ["run", "growth"]}).items()
        }


def interrupt(count: int) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        installation, imports = prepare(Path(scratch), count)
        for command in imports.values():
            installation.run(*command)
        installation.variables["HUMDIAL_LEASE_SECONDS"] = "5"  # how long the killed worker's jobs stay its own

        def query(sql: str) -> Any:
            with closing(sqlite3.connect(installation.home / "humdial.sqlite3", timeout=20)) as database:
                return database.execute(sql).fetchone()[0]

        measured = "SELECT count(DISTINCT response_id) FROM judging_measurement"
        run = installation.start("run", "growth")
        try:
            wait_for(lambda: query(measured) >= count * ITEMS_PER_COUNT // 3, what="a third of the measurements")
        finally:
            kill_tree(run.process)
        before = query(measured)
        installation.run("run", "growth")
        repeated = query("SELECT count(*) FROM judging_measurement WHERE NOT current")
        print(f"kill -9 at {before} of {query(measured)} responses; measurements made twice: {repeated} (target: 0)")


if __name__ == "__main__":
    main()
