"""One workload twice, undisturbed and under faults, on servers that this benchmark starts itself.

Simulated people rate, answer a side-by-side test and record takes, while a judge scores and a live system is driven.
Nothing acknowledged may be lost or doubled, no job may be stuck, and the results must come out the same.
Running out of space needs root, to mount a small volume of its own.
"""

import json
import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import click

from benchmarks.faults.runs import run_workload
from benchmarks.services import scratch_folder
from humdial.demo.corpus import TRACK1_TEAMS, build_track1


@click.command(help=__doc__)
@click.option("--database", type=click.Choice(["sqlite", "postgresql"]), default="postgresql")
@click.option("--kills", default=6, type=click.IntRange(2), help="Of the web server, and of the workers.")
@click.option("--count", default=6, type=click.IntRange(2), help="Dialogues for each language and task.")
@click.option("--logs", type=click.Path(path_type=Path), help="A folder for the logs of the disturbed servers.")
def main(database: str, kills: int, count: int, logs: Path | None) -> None:
    with scratch_folder() as folder:
        build_track1(folder / "main", count, teams=list(TRACK1_TEAMS), distinct=True, zipped=False)
        build_track1(folder / "late", count, teams=["Aurora"], seed=2)
        # Django is set up once in a process, so each run gets its own.
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1) as processes:
            calm = processes.submit(run_workload, folder, database, count, 0).result()
            hurt = processes.submit(run_workload, folder, database, count, kills, logs).result()
    equal = {name: bool(found) and found == hurt.results[name] for name, found in calm.results.items()}
    report = {
        **hurt.counts,
        "turns that the live system was asked again": hurt.turns - calm.turns,
        "harm": {name: number + calm.harm[name] for name, number in hurt.harm.items()},
        "equal to the undisturbed run": equal,
    }
    print(json.dumps(report, indent=1))
    if any([*calm.harm.values(), *hurt.harm.values()]) or not all(equal.values()):
        raise SystemExit(1)


if __name__ == "__main__":
    main()
