import gc
from collections.abc import Callable
from functools import partial

import click
from django.conf import settings
from django.db import transaction
from django.urls import reverse

from challenge.models import Challenge
from humdial.demo.progress import progress
from humdial.domain.database import open_database
from humdial.server import port_option, serve


@click.command()
@port_option
def command(port: int) -> None:
    """Serve sample challenges, with sign-in links for each role.

    Unless HUMDIAL_HOME is set, they live in a folder of their own.
    """
    from humdial.demo import track1, track2  # Slow to import, and `humdial --help` loads every command.

    open_database()
    samples = {track1.NAME: track1.build_track1_sample, track2.NAME: track2.build_track2_sample}
    missing = {name: build for name, build in samples.items() if not Challenge.objects.filter(name=name).exists()}
    if missing:
        gc.set_threshold(20_000)  # At the default, looking for garbage takes a twentieth of the time.
        settings.MIDDLEWARE = [*settings.MIDDLEWARE, "humdial.views.demo_progress.DemoProgressMiddleware"]
    serve("127.0.0.1", port, partial(_greet, missing), answer_at_once=bool(missing))


def _greet(missing: dict[str, Callable[[], Challenge]], address: str) -> None:
    """The links come last, so a script that waits for them finds the samples whole."""
    from humdial.demo import track1
    from humdial.demo.visitors import visitor_links

    published = reverse("published-2026")  # This loads the views, which the first page would otherwise wait for.
    if missing:
        click.echo(f"Open {address}{progress.entrance} to watch the samples being built.", err=True)
    for name, build in missing.items():
        click.echo(f"Building “{name}” (first start only)…", err=True)
        with transaction.atomic():  # An interrupted sample leaves no rows, and the next start builds it.
            build()
    challenge = Challenge.objects.get(name=track1.NAME)
    links = {
        **visitor_links(challenge),
        "Public leaderboard": reverse("public-leaderboard", args=[challenge.slug]),
        "Published 2026 results": published,
    }
    progress.organizer_link = links["Organizer"]
    click.echo("\nThe samples' systems, raters and verdicts are simulated. Use a private window for a second role.\n")
    for title, path in links.items():
        click.echo(f"  {title}:\n    {address}{path}")
    click.echo()
