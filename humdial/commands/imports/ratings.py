from pathlib import Path

import click

from annotation.exchange.importing import import_ratings
from annotation.studies import official_study
from challenge.models import Challenge
from challenge.problems import InputError
from humdial.terminal import EXISTING_PATH, challenge_argument, print_problems


@click.command()
@challenge_argument
@click.argument("file", type=EXISTING_PATH)
def command(challenge: Challenge, file: Path) -> None:
    """Import ratings from CSV, TSV or XLSX: rater, system, item, language, dimension, score.

    One column per dimension also works, as do the filled sheets of a kit, and a folder or ZIP of such files.
    """
    try:
        imported = import_ratings(official_study(challenge), file)
    except InputError as error:
        print_problems(error.problems)
        raise click.ClickException("Nothing was imported.") from None
    print_problems(imported.warnings)
    click.echo(imported.summary)
