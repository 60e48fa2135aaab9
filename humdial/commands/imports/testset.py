from pathlib import Path

import click

from challenge.domain.imports import Source, queue_testset, testset_report
from challenge.models import Challenge
from humdial.terminal import EXISTING_PATH, challenge_argument, print_problems, reader_options, run_here


@click.command()
@challenge_argument
@click.argument("path", type=EXISTING_PATH)
@reader_options
def command(challenge: Challenge, path: Path, options: dict[str, str]) -> None:
    """Import the test set from a folder or a ZIP."""
    job = run_here(lambda: queue_testset(challenge, Source(path, options=options)), "Importing")
    print_problems(testset_report(job).problems)
    if not job.result:
        raise click.ClickException("The test set was rejected. Nothing was imported.")
    if job.result["changed"]:
        click.echo(f"Imported the test set. Items: {job.result['items']}.")
    else:
        click.echo("This test set is imported already. Nothing changed.")
