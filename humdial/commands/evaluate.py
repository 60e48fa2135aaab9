from pathlib import Path
from typing import Any

import click

import humdial
from driving.interfaces.settings import SystemSettings
from driving.run.plan import DriveOptions
from humdial.library.evaluation import file_name_for, name_of
from humdial.scoring_options import INCOMPLETE, describe_column, scoring_options
from humdial.system_options import system_options
from humdial.terminal import EXISTING_PATH, NEW_FILE, json_option, print_json, print_problems, print_table
from scoring.domain.result_formats import format_value
from scoring.domain.scorecards import Scorecard


@click.command()
@click.argument("testset", type=EXISTING_PATH)
@click.argument("outputs", type=click.Path(path_type=Path), required=False)
@click.option(
    "--protocol", required=True, metavar="P", help="A built-in protocol, such as humdial-track1, or a TOML file."
)
@click.option("--name", help="What the system is called; by default, as its outputs or its model.")
@click.option("--report", type=NEW_FILE, help="Where the HTML report goes; by default, NAME.html.")
@click.option("--no-report", is_flag=True, help="Write no report.")
@click.option("--worst", default=10, show_default=True, help="Replies to show and play in the report.")
@scoring_options
@system_options(required=False)
@json_option
def command(
    testset: Path,
    outputs: Path | None,
    name: str | None,
    report: Path | None,
    no_report: bool,
    system: SystemSettings | None,
    drive_options: DriveOptions,
    as_json: bool,
    **arguments: Any,
) -> None:
    """Score one system, and write a report. It needs no server and no challenge.

    TESTSET and OUTPUTS are folders or ZIPs. With --kind, a live system is driven first, and OUTPUTS is where its
    replies go. The judge is named by HUMDIAL_JUDGE_URL, HUMDIAL_JUDGE_MODEL and HUMDIAL_JUDGE_KEY.

    Exits with 4 if a judge, a transcriber or a scorer failed. Run it again to retry only that.
    """
    if report and no_report:
        raise click.UsageError("Give either --report or --no-report.")
    live = {"system": system, **vars(drive_options)} if system else {}
    arguments |= {"sample": drive_options.sample, "seed": drive_options.seed, "tasks": drive_options.tasks}
    name = name or name_of(outputs, live) or name_of(testset, {})
    report = None if no_report else report or Path(f"{file_name_for(name)}.html")
    scorecard = humdial.evaluate(
        testset, outputs, name=name, report=report, progress=True, on_warnings=print_problems, **arguments | live
    )
    if as_json:
        print_json(scorecard.as_json())
    else:
        _print_scores(scorecard)
    print_problems(scorecard.score_warnings)
    if report:
        click.echo(f"Wrote {report}.", err=True)
    if scorecard.errors:
        click.get_current_context().exit(INCOMPLETE)


def _print_scores(scorecard: Scorecard) -> None:
    results, sample = scorecard.results, scorecard.sample
    items = f"a sample of {sample.items} of {sample.of}" if sample else len(scorecard.item_digests)
    click.echo(f"{scorecard.name} under {scorecard.protocol.name}, on {items} items\n")
    languages = results.languages if len(results.languages) > 1 else []
    rows = []
    for column in scorecard.scored_columns(results.columns):
        figure = scorecard.figure(column.key)
        value, low, high = (format_value(each, column) for each in (figure.value, figure.low, figure.high))
        by_language = [format_value(scorecard.figure(column.key, code).value, column) for code in languages]
        count = f"{figure.count} (+{figure.outstanding} unscored)" if figure.outstanding else figure.count
        interval = None if figure.low is None else f"[{low}, {high}]"
        rows.append([column.key, describe_column(column), value, interval, *by_language, count])
    if rows:
        print_table(["column", "", "score", "95% interval", *languages, "items"], rows)
    else:
        click.echo("Nothing could be scored.")
