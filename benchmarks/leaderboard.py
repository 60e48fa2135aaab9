"""How long the leaderboard's pages take on a simulated challenge: 8 teams, and 20 raters who rate every clip.

A rating here is one rater's two answers on one clip. An uncached request reads all the evidence and works out every
interval; "again" is the next one, with nothing changed. Times are medians of whole requests, without a network.
The other pages are timed at the smallest size only. Filling the larger challenge takes minutes; `--count 150` skips it.
"""

import statistics
import tempfile
import time
from pathlib import Path

import click

from benchmarks.installation import Installation

PANEL = 10
TARGETS = {150: 0.5, 1500: 5.0}  # seconds, by dialogues for each language and task


def measure(count: int, repeats: int, every_page: bool) -> None:
    from django.db import connection
    from django.test import Client
    from django.test.utils import CaptureQueriesContext
    from django.urls import reverse

    from benchmarks.simulated_challenge import add_ratings, add_verdicts, build_challenge
    from challenge.models import Response, User
    from scoring.domain.results_cache import forget_results

    challenge = build_challenge(count, f"Simulated {count}")
    add_verdicts(challenge)
    add_ratings(challenge, PANEL, PANEL)
    client = Client(SERVER_NAME="127.0.0.1")
    client.force_login(User.objects.create_superuser(f"organizer{count}"))
    response = Response.objects.filter(team__challenge=challenge, item__task="task3")[0]
    pages = {
        "Leaderboard": reverse("leaderboard", args=[challenge.slug]),
        "Uncertainty": reverse("leaderboard-uncertainty", args=[challenge.slug]),
        "Sensitivity": reverse("leaderboard-sensitivity", args=[challenge.slug]),
        "Planner": reverse("leaderboard-planner", args=[challenge.slug]),
        "A figure's items": reverse("leaderboard-items", args=[challenge.slug, response.team_id]) + "?column=D2",
        "One response": reverse("response-evidence", args=[challenge.slug, response.pk]),
    }
    ratings = challenge.studies.get().assignments.count()
    for title, path in list(pages.items())[: None if every_page else 1]:
        forget_results()
        with CaptureQueriesContext(connection) as queries:
            status = client.get(path).status_code
        asked = len(queries)
        if status != 200:
            raise click.ClickException(f"{path} answered {status}.")
        wall, processor, again = [], [], []
        for _ in range(repeats):
            forget_results()
            started, processor_started = time.perf_counter(), time.process_time()
            client.get(path)
            between = time.perf_counter()
            processor.append(time.process_time() - processor_started)
            client.get(path)
            wall.append(between - started)
            again.append(time.perf_counter() - between)
        target = f"{TARGETS[count] * 1000:.0f}" if title == "Leaderboard" and count in TARGETS else ""
        medians = " | ".join(f"{statistics.median(seconds) * 1000:.0f}" for seconds in (wall, processor, again))
        click.echo(f"| {title} | {ratings:,} | {asked} | {medians} | {target} |")


@click.command(help=__doc__)
@click.option("--count", "counts", multiple=True, default=list(TARGETS), help="Dialogues for each language and task.")
@click.option("--repeats", default=5, show_default=True)
def main(counts: list[int], repeats: int) -> None:
    with tempfile.TemporaryDirectory() as home:
        Installation(Path(home)).attach()
        click.echo("| Page | Ratings | Queries | Uncached, ms | Its CPU, ms | Again, ms | Target, ms |")
        click.echo("|---" * 7 + "|")
        for count in counts:
            measure(count, repeats, every_page=count == min(counts))


if __name__ == "__main__":
    main()
