"""Time and memory to import one Track I submission. Target at 150 dialogues: under 15 s and 300 MB."""

import click

from benchmarks.installation import Installation
from benchmarks.services import scratch_folder
from humdial.demo.corpus import build_track1


@click.command(help=__doc__)
@click.option("--count", default=150)
def main(count: int) -> None:
    with scratch_folder() as folder:
        build_track1(folder, count)
        installation = Installation(folder / "home")
        installation.run("create", "bench", "--protocol", "humdial-track1")
        installation.run("import", "testset", "bench", folder / "testset")
        for package in sorted((folder / "submissions").glob("*.zip")):
            cost = installation.measure("import", "submission", "bench", package, "--team", package.stem)
            size = package.stat().st_size / 1e6
            print(f"{package.name} ({size:.0f} MB): {cost.seconds:.1f} s, {cost.megabytes:.0f} MB of memory")


if __name__ == "__main__":
    main()
