"""How long the panel's pages take on a simulated study, and what a dashboard that is left open costs the raters.

A rating here is one rater's two answers on one clip. Ten raters for each language rate every clip of 8 teams,
with gold clips, traps and repeats at their usual rates. Nothing is cached; times are medians of whole requests.
"""

import re
import statistics
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING

import click
import httpx

from benchmarks.installation import Installation
from benchmarks.raters import HttpRater, open_to_panel

if TYPE_CHECKING:
    from annotation.models import Study

PANEL = 10
LIVE_RATERS = 20
SECONDS_FOR_A_CLIP = 0.5  # Some thirty times quicker than a person, so that a short run holds many ratings.
TARGETS = {150: 300, 1500: 3000}  # Milliseconds, by dialogues for each language and task.


def build_study(count: int) -> "Study":
    from annotation.domain.studies import official_study
    from annotation.maths.simulation import Habit
    from benchmarks.simulated_challenge import TEAM_LEVELS, build_challenge
    from humdial.demo.raters import simulate_raters

    study = official_study(build_challenge(count, f"Simulated {count}"))
    study.ratings_per_clip = PANEL
    study.save()
    levels = dict(zip(study.challenge.teams.values_list("pk", flat=True), TEAM_LEVELS, strict=True))
    habits = [Habit.RANDOM] + [Habit.HONEST] * (PANEL - 1)
    simulate_raters(study, lambda response, dimension: levels[response.team_id], habits)
    return study


def time_pages(study: "Study", target: int | None, repeats: int) -> None:
    from django.db import connection
    from django.test import Client
    from django.test.utils import CaptureQueriesContext
    from django.urls import reverse

    from challenge.models import User
    from scoring.domain.results_cache import forget_results

    client = Client(SERVER_NAME="127.0.0.1")
    client.force_login(User.objects.create_superuser(f"organizer{study.pk}"))
    slug, rater = study.challenge.slug, study.challenge.raters.all()[0]
    pages = {name: reverse(name, args=[slug, study.pk]) for name in ("study", "study-agreement", "study-disputed")}
    pages |= {name: reverse(name, args=[slug, rater.pk]) for name in ("rater", "rater-exclusion")}
    ratings = study.assignments.filter(kind="real").count()
    for name, path in pages.items():
        with CaptureQueriesContext(connection) as queries:
            if (status := client.get(path).status_code) != 200:
                raise click.ClickException(f"{path} answered {status}.")
        asked, wall, processor = len(queries), [], []
        for _ in range(repeats):
            forget_results()
            started, processor_started = time.perf_counter(), time.process_time()
            client.get(path)
            wall.append(1000 * (time.perf_counter() - started))
            processor.append(1000 * (time.process_time() - processor_started))
        figures = f"{statistics.median(wall):.0f} | {statistics.median(processor):.0f}"
        click.echo(f"| {name} | {ratings:,} | {asked} | {figures} | {target or '' if name == 'study' else ''} |")


def time_raters(installation: Installation, study: "Study", seconds: float) -> None:
    from django.urls import reverse

    from challenge.accounts.links import issue_link
    from challenge.accounts.members import add_member

    for earlier in study.challenge.raters.all():  # The new raters take the same names.
        earlier.name += " (finished)"
        earlier.save()
    links = open_to_panel(study, LIVE_RATERS, refuse_hasty_ratings=False, ratings_per_clip=2 * PANEL)
    organizer = issue_link(add_member(study.challenge, "Organizer", "organizer", by=None), by=None)
    path = reverse("study", args=[study.challenge.slug, study.pk])
    with installation.serving() as server, httpx.Client(base_url=server.url, timeout=60, trust_env=False) as browser:
        raters = [HttpRater(server.url, link) for link in links]
        for rater in raters:
            rater.sign_in()
        browser.get(organizer)
        browser.get(path).raise_for_status()
        click.echo(f"No dashboard open: {rate_for(raters, seconds)}")
        stop = threading.Event()
        with ThreadPoolExecutor(1) as pool:
            refreshes = pool.submit(keep_refreshing, browser, path, stop)
            figures = rate_for(raters, seconds)
            stop.set()
        click.echo(f"A dashboard open:  {figures}; it refreshed {refreshes.result()} times")


def keep_refreshing(browser: httpx.Client, path: str, stop: threading.Event) -> int:
    """As htmx does: again after the pause that the page asks for."""
    refreshes, pause = 0, 1
    while not stop.wait(pause):
        page = browser.get(path, headers={"HX-Request": "true"}).raise_for_status()
        refreshes, pause = refreshes + 1, int(re.findall(r'hx-trigger="every (\d+)s"', page.text)[0])
    return refreshes


def rate_for(raters: list[HttpRater], seconds: float) -> str:
    def work(number: int) -> None:
        time.sleep(SECONDS_FOR_A_CLIP * number / len(raters))
        raters[number].seconds.clear()
        while raters[number].clip and time.monotonic() < deadline:
            raters[number].rate()
            time.sleep(SECONDS_FOR_A_CLIP)

    deadline = time.monotonic() + seconds
    with ThreadPoolExecutor(len(raters)) as pool:
        list(pool.map(work, range(len(raters))))
    waits = [1000 * wait for rater in raters for wait in rater.seconds]
    median, p95 = statistics.median(waits), statistics.quantiles(waits, n=20)[-1]
    return f"{len(waits)} ratings saved, median {median:.0f} ms, p95 {p95:.0f} ms, worst {max(waits):.0f} ms"


@click.command(help=__doc__)
@click.option("--count", "counts", multiple=True, default=list(TARGETS), help="Dialogues for each language and task.")
@click.option("--repeats", default=5, show_default=True)
@click.option("--seconds", default=20.0, show_default=True, help="Of each run with live raters; 0 leaves them out.")
def main(counts: list[int], repeats: int, seconds: float) -> None:
    with tempfile.TemporaryDirectory() as home:
        installation = Installation(Path(home))
        installation.attach()
        click.echo("| Page | Ratings | Queries | Time, ms | Its CPU, ms | Target, ms |\n" + "|---" * 6 + "|")
        studies = []
        for count in counts:
            studies.append(build_study(count))
            time_pages(studies[-1], TARGETS.get(count), repeats)
        if seconds:
            click.echo(f"\n{LIVE_RATERS} more raters at work on the first study (target: no slower with a dashboard)")
            time_raters(installation, studies[0], seconds)


if __name__ == "__main__":
    main()
