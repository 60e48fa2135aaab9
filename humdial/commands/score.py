from pathlib import Path

import click

from challenge.protocol import Protocol
from humdial.table_options import print_columns
from humdial.terminal import EXISTING_FILE, json_option, print_json, print_table, protocol_option, warn
from scoring.aggregators.results import Results
from scoring.domain.component_tables import score_with_columns
from scoring.domain.duplex.delay_anchors import ANCHORS_HELP, read_anchors, with_anchors
from scoring.domain.duplex.protocols import has_anchors
from scoring.domain.result_formats import format_value, label_text, leaderboard_json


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
    if anchors is not None:
        protocol = with_anchors(protocol, read_anchors(anchors))
    results, columns = score_with_columns(protocol, file)
    taken = ", ".join(f"{use} = {heading}" for heading, use in columns.items() if use)
    unused = ", ".join(heading for heading, use in columns.items() if not use)
    print_columns(f"Columns of {file.name}: {taken}." + (f" Not used: {unused}." if unused else ""))
    for note in results.notes:
        if note.warning:
            warn(note.message)
    for standing in results.standings:
        if standing.withheld:
            warn(f"{standing.team} has no final. {standing.withheld}")
    if anchors is None and has_anchors(protocol) and all(each.final is None for each in results.standings):
        warn("To score without a baseline, add --anchors 2026.")
    if as_json:
        print_json({**leaderboard_json(results), "columns": columns})
    else:
        _print_leaderboard(results)


def _print_leaderboard(results: Results) -> None:
    columns = [column for column in results.columns if column.headline]
    print_table(
        ["Rank", "Team", "Status", *(label_text(column.title, "en") for column in columns)],
        (
            [each.rank, each.team, each.status, *(format_value(each.figure(c.key).value, c) for c in columns)]
            for each in results.standings
        ),
    )
