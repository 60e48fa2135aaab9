from pathlib import Path

import click

from challenge.common.files import replacing
from challenge.common.problems import InputError
from challenge.domain.team_inputs import write_inputs
from challenge.models import Challenge
from humdial.progress import progress_bar
from humdial.terminal import NEW_FILE, challenge_argument


@click.command()
@challenge_argument
@click.option("--out", required=True, type=NEW_FILE, metavar="FILE.zip", help="The archive to write.")
def command(challenge: Challenge, out: Path) -> None:
    """Write the test set as teams may see it.

    For Track II that is the blind layout: flat, shuffled, and without annotations. The mapping stays in the challenge.
    """
    if not challenge.testset_digest:
        raise InputError("The organizers have not imported the test set yet.")
    with replacing(out) as archive, progress_bar("Writing") as show:
        write_inputs(challenge, archive, show)
    click.echo(f"Wrote {out}.")
