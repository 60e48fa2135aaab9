from contextlib import ExitStack
from pathlib import Path

import click

from challenge.audio.channels import CHANNEL_HELP, CHANNELS
from challenge.common.packages import Package
from challenge.common.problems import InputError
from challenge.protocol import Protocol
from challenge.readers.description import read_description
from challenge.readers.intake import Intake, reader_for
from humdial.terminal import EXISTING_PATH, print_problems, progress_bar, protocol_option, reader_options


@click.command()
@click.argument("path", type=EXISTING_PATH)
@protocol_option
@click.option("--testset", type=EXISTING_PATH, help="The test set, or the inputs that teams download.")
@click.option("--channel", type=click.Choice(CHANNELS, case_sensitive=False), help=CHANNEL_HELP)
@reader_options
def command(path: Path, protocol: Protocol, testset: Path | None, channel: str | None, options: dict[str, str]) -> None:
    """Check a package before sending it.

    Exits with 1 if it would be rejected.
    """
    options = {**options, "channel": channel} if channel else options
    with ExitStack() as stack:
        show = stack.enter_context(progress_bar("Checking"))
        intake = Intake(stack.enter_context(Package(path)), options=options, on_progress=show)
        inputs = Intake(stack.enter_context(Package(testset)), options=options, on_progress=show) if testset else None
        try:
            reader_for(protocol).check(intake, inputs)
            read_description(intake)
        except InputError as error:
            intake.report.add(error.problems)
    errors = list(dict.fromkeys([*(inputs.report.errors if inputs else []), *intake.report.errors]))
    print_problems([*errors, *intake.report.warnings])
    if errors:
        raise click.ClickException("This package would be rejected.")
    click.echo(f"This package would be accepted. Warnings: {len(intake.report.warnings)}.")
    if testset is None:
        click.echo("Give --testset to find missing items too.")
