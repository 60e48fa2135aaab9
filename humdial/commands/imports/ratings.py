from pathlib import Path

import click

from annotation.domain.exchange.imports import import_ratings
from annotation.domain.studies import official_study
from challenge.common.problems import InputError
from challenge.models import Challenge
from humdial.library.rating_tables import TableOptions, read_options
from humdial.table_options import report_reading, table_options
from humdial.terminal import EXISTING_PATH, challenge_argument, print_problems


@click.command()
@challenge_argument
@click.argument("file", type=EXISTING_PATH)
@click.option(
    "--version",
    "versions",
    multiple=True,
    metavar="[TEAM=]N",
    help="Which version of the packages was rated, where a team has corrected its own: a number, or “current”.",
)
@table_options
def command(challenge: Challenge, file: Path, versions: tuple[str, ...], options: TableOptions) -> None:
    """Import ratings from CSV, TSV, XLSX or JSON: rater, system, item, language, dimension, score.

    One column per dimension also works, as do the exports of webMUSHRA, MTurk and Label Studio, the filled sheets of a
    kit, and a folder or ZIP of such files.
    """
    choices = read_options(options)
    try:
        imported = import_ratings(official_study(challenge), file, choices=choices, versions=versions)
    except InputError as error:
        print_problems(error.problems)
        raise click.ClickException("Nothing was imported.") from None
    report_reading(imported.layouts, imported.warnings)
    click.echo(imported.summary)
