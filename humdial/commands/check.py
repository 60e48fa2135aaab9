from pathlib import Path

import click

import humdial
from challenge.audio.channels import CHANNEL_HELP, CHANNELS
from challenge.protocol import Protocol
from humdial.terminal import EXISTING_PATH, print_problems, protocol_option, reader_options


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
    result = humdial.check(path, protocol, testset=testset, channel=channel, options=options, progress=True)
    print_problems([*result.errors, *result.warnings])
    if not result.accepted:
        raise click.ClickException("This package would be rejected.")
    click.echo(f"This package would be accepted. Warnings: {len(result.warnings)}.")
    if testset is None:
        click.echo("Give --testset to find missing items too.")
