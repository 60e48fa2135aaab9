"""The server's CPU time to save a rating and hand out the next clip, on a simulated study with no audio.

`benchmarks.versus` runs this file on earlier revisions too, so it imports nothing but other benchmarks.
"""

import tempfile
from pathlib import Path

import click
import psutil

from benchmarks.installation import Installation
from benchmarks.raters import HttpRater, open_to_panel

RATERS = 4


@click.command(help=__doc__)
@click.option("--count", default=150, type=click.IntRange(1), help="Dialogues for each language and task.")
def main(count: int) -> None:
    with tempfile.TemporaryDirectory() as home:
        installation = Installation(Path(home))
        installation.attach()
        from benchmarks.simulated_challenge import add_ratings, build_challenge

        challenge = build_challenge(count)
        add_ratings(challenge, panel=1, per_clip=1)
        links = open_to_panel(challenge.studies.get(), RATERS, refuse_hasty_ratings=False)
        with installation.serving("--no-worker") as server:
            panel = [HttpRater(server.url, link) for link in links]
            for rater in panel:
                rater.sign_in()
                rater.rate()  # The first save loads code and prepares queries.
            process, turns = psutil.Process(server.process.pid), panel * 4 * count
            before = sum(process.cpu_times()[:2])
            for rater in turns:
                rater.rate()
            seconds = sum(process.cpu_times()[:2]) - before
    click.echo(f"{len(turns)} ratings saved: server CPU {1000 * seconds / len(turns):.2f} ms each")


if __name__ == "__main__":
    main()
