import click

from challenge.models import Challenge
from humdial.terminal import challenge_argument
from scoring.domain.releases.addenda import add_addendum
from scoring.domain.releases.stored import find_release


@click.command()
@challenge_argument
@click.argument("text")
@click.option("--release", "number", required=True, type=int, metavar="N", help="The release whose note it corrects.")
def command(challenge: Challenge, text: str, number: int) -> None:
    """Correct a release's note.

    Whoever sees the note sees TEXT below it, with its date. The note and the archive stay as they are.
    """
    add_addendum(find_release(challenge, number), text)
    click.echo(f"Added the addendum to release {number}.")
