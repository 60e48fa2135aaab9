import click
from django.db import transaction
from django.urls import reverse

from challenge.models import Challenge
from humdial.server import port_option, serve


@click.command()
@port_option
def command(port: int) -> None:
    """Serve sample challenges, with sign-in links for each role.

    Unless HUMDIAL_HOME is set, they live in a folder of their own.
    """
    serve("127.0.0.1", port, _greet)


def _greet(address: str) -> None:
    # Slow to import, and `humdial --help` loads every command.
    from humdial.demo import track1, track2
    from humdial.demo.visitors import visitor_links

    for name, build in ((track1.NAME, track1.build_track1_sample), (track2.NAME, track2.build_track2_sample)):
        if not Challenge.objects.filter(name=name).exists():
            click.echo(f"Building “{name}” (first start only)…", err=True)
            with transaction.atomic():
                build()
    challenge = Challenge.objects.get(name=track1.NAME)
    links = {
        **visitor_links(challenge),
        "Public leaderboard": reverse("public-leaderboard", args=[challenge.slug]),
        "Published 2026 results": reverse("published-2026"),
    }
    click.echo("\nThe samples' systems, raters and verdicts are simulated. Use a private window for a second role.\n")
    for title, path in links.items():
        click.echo(f"  {title}:\n    {address}{path}")
    click.echo()
