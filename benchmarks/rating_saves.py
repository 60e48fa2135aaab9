"""The server's CPU time to save a rating and hand out the next clip, on a simulated study with no audio.

`benchmarks.versus` runs this file on earlier revisions too, so it imports nothing but other benchmarks.
"""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import click
import psutil

from benchmarks.installation import Installation, Server
from benchmarks.raters import HttpRater, open_to_panel
from benchmarks.services import Postgres, scratch_folder

RATERS = 4


@click.command(help=__doc__)
@click.option("--count", default=150, type=click.IntRange(1), help="Dialogues for each language and task.")
@click.option("--processes", multiple=True, type=click.IntRange(1), help="Use PostgreSQL; repeat it to compare.")
def main(count: int, processes: tuple[int, ...]) -> None:
    with ExitStack() as stack:
        folder = stack.enter_context(scratch_folder())
        installation = Installation(folder / "home")
        if processes:
            installation.variables["DATABASE_URL"] = stack.enter_context(Postgres(folder / "pg")).url
        installation.attach()
        from benchmarks.simulated_challenge import add_ratings, build_challenge

        challenge = build_challenge(count)
        add_ratings(challenge, panel=1, per_clip=1)
        links = open_to_panel(challenge.studies.get(), RATERS * max(processes, default=1), refuse_hasty_ratings=False)
        clips = 4 * count // max(processes, default=1) // max(len(processes), 1)
        for options in [["--processes", each] for each in processes] or [[]]:
            with installation.serving("--no-worker", *options) as server:
                panel = [HttpRater(server.url, link) for link in links]
                spent = _save(server, panel, clips, at_once=len(panel) if processes else 1)
            saves, shares = clips * len(panel), ", ".join(f"{each / sum(spent):.0%}" for each in spent)
            click.echo(
                f"{saves} ratings saved: server CPU {1000 * sum(spent) / saves:.2f} ms each; by process {shares}"
            )


def await_idle(server: Server) -> None:
    """Waits until the server's children have started."""
    time.sleep(0.5)
    for child in psutil.Process(server.process.pid).children():
        while child.cpu_percent(interval=0.5) > 4:
            pass


def _save(server: Server, panel: list[HttpRater], clips: int, at_once: int) -> list[float]:
    """The CPU seconds of each web process."""

    def begin(rater: HttpRater) -> None:
        rater.sign_in()
        rater.rate()  # The first save loads code and prepares queries.

    parent = psutil.Process(server.process.pid)
    await_idle(server)
    with ThreadPoolExecutor(at_once) as pool:
        list(pool.map(begin, panel))
        before = {each: sum(each.cpu_times()[:2]) for each in [parent, *parent.children()]}
        list(pool.map(lambda rater: [rater.rate() for _ in range(clips)], panel))
    return [sum(each.cpu_times()[:2]) - seconds for each, seconds in before.items()]


if __name__ == "__main__":
    main()
