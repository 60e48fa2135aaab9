"""The options of `evaluate` and `compare` that say how outputs are scored, and what both commands print alike."""

from collections.abc import Callable
from typing import Any

import click

from challenge.audio.channels import CHANNEL_HELP, CHANNELS
from humdial.terminal import parse_pairs, reader_options
from scoring.aggregators.results import Column
from scoring.domain.exports.method import full_title

REGRESSION, INCOMPLETE = 3, 4  # exit statuses; 1 and 2 are a user's mistakes

_OPTIONS = [
    click.option(
        "--anchors", metavar="A", help="The delay score's anchors: FASTEST,BASELINE in seconds. By default, 2026's."
    ),
    click.option("--transcripts", is_flag=True, help="Trust the word-timed transcripts beside the outputs."),
    click.option("--channel", type=click.Choice(CHANNELS, case_sensitive=False), help=CHANNEL_HELP),
    reader_options,
    click.option(
        "--testset-option",
        "testset_options",
        multiple=True,
        metavar="KEY=VALUE",
        callback=parse_pairs,
        help="The same, for the test set alone.",
    ),
    click.option("--simulated", is_flag=True, help="Mark the results as simulated data."),
]


def scoring_options(command: Callable[..., Any]) -> Callable[..., Any]:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


def describe_column(column: Column) -> str:
    return full_title(column) + (" ↓" if column.better == "lower" else "")
