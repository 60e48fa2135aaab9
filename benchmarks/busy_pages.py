"""The CPU time of the organizers' pages on a large simulated challenge, whose evidence changes between visits.

A small challenge is simulated and then copied within its database. Before its first visit, the process has drawn
the pages of a tiny challenge, to load their code, and the pages listed before it. Later visits are medians.
`benchmarks.versus` runs this file on earlier revisions too, so it takes only models and benchmarks from them.
"""

import statistics
import time
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
import httpx

from benchmarks.installation import Installation
from benchmarks.raters import HttpRater, open_to_panel

if TYPE_CHECKING:
    from challenge.models import Challenge

SEED_COUNT = 15  # dialogues for each language and task, before copying
PANEL = 10
LIVE_RATERS = 20
COPIED = ("Item", "Response", "Verdict", "Measurement", "Clip", "Assignment", "Rating")

Pages = dict[str, str]


def build_ratings() -> None:
    from benchmarks.dashboard import build_study
    from benchmarks.simulated_challenge import add_verdicts

    add_verdicts(build_study(SEED_COUNT).challenge)


def build_teams() -> None:
    from benchmarks import simulated_challenge as simulated

    vars(simulated)["TEAM_LEVELS"] = [4 - number / 70 for number in range(100)]
    challenge = simulated.build_challenge(SEED_COUNT)
    simulated.add_verdicts(challenge)
    simulated.add_ratings(challenge, PANEL, PANEL)


def build_duplex() -> None:
    from benchmarks.duplex_full_size import SAMPLE_COUNT, enlarge
    from humdial.demo.track2 import build_track2_sample

    enlarge(build_track2_sample(count=SAMPLE_COUNT), SAMPLE_COUNT, teams=10)


def multiply(times: int) -> None:
    """Copies every item with all its evidence. Each copy was rated a day after the one before, and the last today."""
    from django.apps import apps
    from django.db import connection, transaction

    models = [model for name in COPIED for model in apps.get_models() if model.__name__ == name]
    models = [model for model in models if model._meta.app_label in ("challenge", "judging", "annotation")]
    steps = {model: model._default_manager.order_by("pk").values_list("pk", flat=True).last() or 0 for model in models}

    def copied(field: Any) -> str:
        column, target = f'"{field.column}"', field.model if field.primary_key else field.related_model
        if target in steps:
            return f"{column} + copy * {steps[target]}"
        if field.name == "rated_at":
            return f"strftime('%Y-%m-%d %H:%M:%f', {column}, copy || ' days')"
        return f"{column} || '_' || copy" if field.name in ("key", "token") else column

    with transaction.atomic(), connection.cursor() as cursor:
        listing = "SELECT type, name, sql FROM sqlite_master WHERE type IN ('index', 'trigger') AND sql IS NOT NULL"
        hindrances = cursor.execute(listing).fetchall()
        for kind, name, _ in hindrances:
            cursor.execute(f'DROP {kind} "{name}"')
        for table in ("annotation_assignment", "annotation_rating"):
            cursor.execute(f"UPDATE {table} SET rated_at = strftime('%Y-%m-%d %H:%M:%f', rated_at, '{1 - times} days')")
        for model in models:
            fields, table = model._meta.concrete_fields, model._meta.db_table
            cursor.execute(
                f"WITH RECURSIVE copies(copy) AS (SELECT 1 UNION ALL SELECT copy + 1 FROM copies LIMIT {times - 1}) "
                f"""INSERT INTO {table} ({", ".join(f'"{field.column}"' for field in fields)}) """
                f"SELECT {', '.join(map(copied, fields))} FROM copies CROSS JOIN {table} WHERE id <= {steps[model]}"
            )
        for _, _, sql in hindrances:
            cursor.execute(sql)
        cursor.execute("UPDATE challenge_challenge SET name = name")  # No trigger has seen the copies.


def saving(challenge: "Challenge", raters: int) -> Callable[[], None]:
    """Each call has new raters save a rating each, as the rating page does."""
    from django.core.wsgi import get_wsgi_application
    from django.db.models import Value
    from django.db.models.functions import Concat

    challenge.raters.update(name=Concat("name", Value(".")))  # The new raters take the same names.
    links = open_to_panel(challenge.studies.get(), raters, refuse_hasty_ratings=False, ratings_per_clip=2 * PANEL)
    panel = [HttpRater("http://127.0.0.1", link) for link in links]
    transport = httpx.WSGITransport(get_wsgi_application())
    for rater in panel:
        rater.client = httpx.Client(base_url=rater.server, transport=transport)
        rater.sign_in()

    def save() -> None:
        for rater in panel:
            rater.rate()

    return save


def overruling(challenge: "Challenge") -> Callable[[], None]:
    from judging.models import Verdict

    verdicts = iter(Verdict.objects.filter(response__team__challenge=challenge).exclude(judge=None)[:100])

    def overrule() -> None:
        verdict = next(verdicts)
        scores = {"behaviour": "C_RESPOND" if verdict.scores["behaviour"] == "C_RESUME" else "C_RESUME"}
        Verdict.objects.create(response=verdict.response, source="overruling", scores=scores, comment="To time it.")

    return overrule


def pages_of(challenge: "Challenge", case: str) -> Pages:
    from django.urls import reverse

    pages = {"leaderboard": reverse("leaderboard", args=[challenge.slug])}
    if case == "ratings":
        pages["dashboard"] = reverse("study", args=[challenge.slug, challenge.studies.get().pk])
        pages["exclusion preview"] = reverse("rater-exclusion", args=[challenge.slug, challenge.raters.all()[0].pk])
    return pages


def visitor() -> Callable[[str], float]:
    """A function that asks for a page as an administrator, and gives the CPU milliseconds."""
    from django.test import Client

    from challenge.models import User

    client = Client(SERVER_NAME="127.0.0.1")
    client.force_login(User.objects.get_or_create(username="organizer", is_superuser=True)[0])

    def visit(path: str) -> float:
        started = time.process_time()
        if (status := client.get(path).status_code) != 200:
            raise click.ClickException(f"{path} answered {status}.")
        return 1000 * (time.process_time() - started)

    return visit


# For each case: what builds the small challenge, how many times it is multiplied, and what happens between visits.
CASES: dict[str, tuple[Callable[[], None], int, str, Callable[["Challenge"], Callable[[], None]]]] = {
    "ratings": (build_ratings, 100, f"{LIVE_RATERS} new ratings", lambda challenge: saving(challenge, LIVE_RATERS)),
    "teams": (build_teams, 10, "a new rating", lambda challenge: saving(challenge, 1)),
    "duplex": (build_duplex, 83, "an overruling", overruling),
}


@click.group(help=__doc__)
def main() -> None:
    pass


@main.command()
@click.argument("case", type=click.Choice(list(CASES)))
@click.argument("home", type=Path)
def build(case: str, home: Path) -> None:
    Installation(home).attach()
    simulate, times, _, _ = CASES[case]
    simulate()
    multiply(times)


@main.command()
@click.argument("case", type=click.Choice(list(CASES)))
@click.argument("home", type=click.Path(exists=True, path_type=Path))
@click.option("--repeats", default=3, type=click.IntRange(1), show_default=True)
def measure(case: str, home: Path, repeats: int) -> None:
    """It changes HOME, so give it a copy of what `build` made."""
    Installation(home).attach()
    from benchmarks.simulated_challenge import add_ratings, build_challenge
    from challenge.models import Challenge

    _, _, news, prepare = CASES[case]
    visit, challenge, small = visitor(), Challenge.objects.get(), build_challenge(2, "Small")
    add_ratings(small, 3, 3)
    for path in pages_of(small, case).values():
        visit(path)
    change = prepare(challenge)
    for name, path in pages_of(challenge, case).items():
        click.echo(f"{name}, first visit: {visit(path):.1f}")
        later = []
        for _ in range(repeats):
            change()
            later.append(visit(path))
        click.echo(f"{name}, after {news}: {statistics.median(later):.1f}")


if __name__ == "__main__":
    main()
