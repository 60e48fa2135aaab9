from pathlib import Path

import click
from django.utils import translation

import humdial
from challenge.protocol import Protocol
from challenge.ui.tags.text import say
from humdial.table_options import print_columns
from humdial.terminal import EXISTING_FILE, json_option, print_json, print_problems, print_table, protocol_option
from scoring.aggregators.results import Results
from scoring.domain.duplex.delay_anchors import ANCHORS_HELP
from scoring.domain.result_formats import format_value


@click.command()
@click.argument("file", type=EXISTING_FILE)
@protocol_option
@click.option("--anchors", metavar="A", help=ANCHORS_HELP)
@json_option
def command(file: Path, protocol: Protocol, anchors: str | None, as_json: bool) -> None:
    """Work out finals and ranks from a table of components.

    FILE is CSV, TSV or XLSX with a column `team`, an optional `status`, and the protocol's components: either one row
    for each team and `language`, or one row for each team with headings such as `rejection_zh`.
    """
    result = humdial.score(file, protocol, anchors=anchors)
    taken = ", ".join(f"{use} = {heading}" for heading, use in result.columns.items() if use)
    unused = ", ".join(heading for heading, use in result.columns.items() if not use)
    print_columns(f"Columns of {file.name}: {taken}." + (f" Not used: {unused}." if unused else ""))
    print_problems(result.warnings)
    if as_json:
        print_json(result.as_json())
    else:
        _print_leaderboard(result.details)


@translation.override("en")
def _print_leaderboard(results: Results) -> None:
    columns = [column for column in results.columns if column.headline]
    print_table(
        ["Rank", "Team", "Status", *(say(column.title) for column in columns)],
        (
            [each.rank, each.team, each.status, *(format_value(each.figure(c.key).value, c) for c in columns)]
            for each in results.standings
        ),
    )
