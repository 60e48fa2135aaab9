from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

import humdial
from challenge.audio.channels import CHANNEL_HELP, CHANNELS
from challenge.protocol import Protocol
from humdial.terminal import (
    EXISTING_PATH,
    json_option,
    print_json,
    print_problems,
    print_table,
    protocol_option,
    reader_options,
)


@click.command()
@click.argument("testset", type=EXISTING_PATH)
@click.argument("outputs", type=EXISTING_PATH, required=False)
@protocol_option
@click.option("--no-transcripts", is_flag=True, help="Time Track II by the audio, whatever transcripts lie beside it.")
@click.option("--channel", type=click.Choice(CHANNELS, case_sensitive=False), help=CHANNEL_HELP)
@reader_options
@json_option
def command(
    testset: Path,
    outputs: Path | None,
    protocol: Protocol,
    no_transcripts: bool,
    channel: str | None,
    options: dict[str, str],
    as_json: bool,
) -> None:
    """Run a protocol's scorers on one system's outputs.

    Each path is a folder or a ZIP. Leave out OUTPUTS if they lie beside the inputs. The table has a row for each
    scenario; --json adds every item.
    """
    result = humdial.measure(
        testset,
        outputs,
        protocol=protocol,
        no_transcripts=no_transcripts,
        channel=channel,
        options=options,
        progress=True,
        on_warnings=print_problems,
    )
    if as_json:
        print_json(result.as_json())
    else:
        _print_scenarios(result.scenarios)


def _print_scenarios(scenarios: Sequence[dict[str, Any]]) -> None:
    columns = list(dict.fromkeys(column for row in scenarios for column in row))
    cells = ([row.get(column) for column in columns] for row in scenarios)
    print_table(columns, ([f"{cell:.3f}" if isinstance(cell, float) else cell for cell in row] for row in cells))
