from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

import click

from challenge.audio.channels import CHANNEL_HELP, CHANNELS
from challenge.common.packages import Package
from challenge.common.problems import InputError
from challenge.protocol import Protocol
from challenge.readers.intake import Intake, read_submission, read_testset
from humdial.terminal import (
    EXISTING_PATH,
    json_option,
    print_json,
    print_problems,
    print_table,
    progress_bar,
    protocol_option,
    reader_options,
)
from judging.scorers.base import Values
from judging.scorers.offline import FolderCache, Measured, measure_responses, tabulate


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
    if not any(task.scorers for task in protocol.tasks):
        raise InputError("Judges and raters score all of %(name)s: there is nothing to measure.", name=protocol.name)
    options = {**options, "channel": channel} if channel else options
    table = tabulate(_measure(testset, outputs or testset, protocol, {**options, "transcripts": not no_transcripts}))
    if as_json:
        print_json(table)
    else:
        _print_scenarios(table["scenarios"])


def _measure(testset: Path, outputs: Path, protocol: Protocol, options: dict[str, object]) -> list[Measured]:
    with ExitStack() as stack:
        inputs, submission = (Intake(stack.enter_context(Package(at)), options=options) for at in (testset, outputs))
        with progress_bar("Reading the test set") as inputs.on_progress:
            items = read_testset(protocol, inputs)
        inputs.report.raise_errors()
        submission.open_input = inputs.open_audio
        with progress_bar("Reading the outputs") as submission.on_progress:
            responses = read_submission(protocol, submission, items)
        submission.report.raise_errors()
        print_problems([*inputs.report.warnings, *submission.report.warnings])

        measured: list[Measured] = []
        cache = FolderCache()
        with progress_bar("Measuring") as show:
            for entry in measure_responses(protocol, items, responses, [inputs, submission], cache):
                measured.append(entry)
                show(len(measured), len(responses))
        return measured


def _print_scenarios(scenarios: Sequence[Values]) -> None:
    columns = list(dict.fromkeys(column for row in scenarios for column in row))
    cells = ([row.get(column) for column in columns] for row in scenarios)
    print_table(columns, ([f"{cell:.3f}" if isinstance(cell, float) else cell for cell in row] for row in cells))
