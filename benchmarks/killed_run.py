"""Whether a run of Track II's scorers that is killed midway repeats any work when it is started again."""

import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path
from typing import Any

import click

from benchmarks.installation import Installation, kill_tree, wait_for
from humdial.demo.corpus import build_track2

ITEMS_PER_COUNT = 20  # two languages, ten scenarios
TEAM = "Attentive"


@click.command(help=__doc__)
@click.option("--count", default=5, type=click.IntRange(1), help="Items for each language and scenario.")
def main(count: int) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        build_track2(Path(scratch), count, teams=[TEAM], transcripts=True)
        installation = Installation(Path(scratch, "home"))
        installation.run("create", "killed", "--protocol", "humdial-track2")
        installation.run("import", "testset", "killed", Path(scratch, "testset"))
        package = Path(scratch, "submissions", TEAM)
        installation.run("import", "submission", "killed", package, "--team", TEAM, "--transcripts")
        installation.variables["HUMDIAL_LEASE_SECONDS"] = "5"  # how long the killed worker's jobs stay its own

        def query(sql: str) -> Any:
            with closing(sqlite3.connect(installation.home / "humdial.sqlite3", timeout=20)) as database:
                return database.execute(sql).fetchone()[0]

        measured = "SELECT count(DISTINCT response_id) FROM judging_measurement"
        run = installation.start("run", "killed")
        try:
            wait_for(lambda: query(measured) >= count * ITEMS_PER_COUNT // 3, what="a third of the measurements")
        finally:
            kill_tree(run.process)
        before = query(measured)
        installation.run("run", "killed")
        repeated = query("SELECT count(*) FROM judging_measurement WHERE NOT current")
        print(f"kill -9 at {before} of {query(measured)} responses; measurements made twice: {repeated} (target: 0)")


if __name__ == "__main__":
    main()
