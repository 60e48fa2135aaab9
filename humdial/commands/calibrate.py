from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING, Any

import click

import humdial
from annotation.domain.tables.scales import Scale
from humdial.library.rating_tables import TableOptions
from humdial.table_options import report_reading, scale_option, table_options
from humdial.terminal import EXISTING_PATH, json_option, print_json, print_table

if TYPE_CHECKING:
    from scoring.maths.calibration import Calibration

MEASURES = ("Bias", "MAE", "Spearman", "Kendall", "Kappa", "Teams' tau", "Rater's Spearman", "Constant's MAE")


@click.command()
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=EXISTING_PATH)
@click.option(
    "--raters",
    type=click.Choice(["expert", "skilled", "crowd"]),
    default="skilled",
    show_default=True,
    help="Who the people are. It sets the margin of the alternative annotator test.",
)
@scale_option
@json_option
@table_options
def command(files: tuple[Path, ...], raters: Any, scale: Scale | None, as_json: bool, options: TableOptions) -> None:
    """Audit judges against people, on any table or a release.

    FILE is read as by `humdial agreement`, with a column kind (human or judge) or with --judge. People's scores and
    judges' may be in separate files. A judge's further rows on one clip are its repeats.
    """
    audit = humdial.calibrate(*files, raters=raters, scale=scale, **options)
    report_reading(audit.columns, audit.warnings)
    if as_json:
        print_json(audit.as_json())
    else:
        _print_groups(audit.groups)
        _print_corrected_scores(audit.groups)
        if audit.corrected:
            _print_corrected_leaderboard(audit.corrected)


def _print_groups(groups: Sequence["Calibration"]) -> None:
    from scoring.domain.audit.explanations import explain  # SciPy takes a second to load, which --help can do without.

    rows = []
    for result in groups:
        print_table([" · ".join(filter(None, [result.judge, result.dimension, result.language]))], [])
        for sentence in explain(result):
            print_table([f"  {sentence}"], [])
        judge = result.closeness
        figures = [judge.bias, judge.mae, judge.spearman, judge.kendall, judge.quadratic_kappa]
        figures += [result.systems.kendall, result.one_rater.spearman, result.constant.mae]
        shown = [None if figure is None else f"{figure:z.2f}" for figure in figures]
        rows.append([result.judge, result.dimension, result.language or None, result.clips, *shown])
    click.echo()
    print_table(["Judge", "Dimension", "Language", "Clips", *MEASURES], rows)


def _print_corrected_scores(groups: Sequence["Calibration"]) -> None:
    """A group of which people rated every clip needs no correction."""
    from scoring.domain.audit.explanations import describe_narrowing

    sampled = [result for result in groups if any(each.clips < each.judged for each in result.corrected)]
    if sampled:
        click.echo("\nScores as people would have given them. These hold only if the rated clips were drawn at random.")
    for result in sampled:
        click.echo()
        print_table([" · ".join(filter(None, [result.judge, result.dimension, result.language]))], [])
        rows = []
        for each in result.corrected:
            figures = each.judge_mean, each.sample_mean, each.estimate, each.low, each.high
            shown = [None if figure is None else f"{figure:z.2f}" for figure in figures]
            rows.append([each.system or None, f"{each.clips} of {each.judged}", *shown])
        print_table(["System", "Rated", "Judge", "People's sample", "Corrected", "Low", "High"], rows)
        if narrowed := [each.narrowed for each in result.corrected if each.narrowed is not None]:
            click.echo(describe_narrowing(fmean(narrowed)))


def _print_corrected_leaderboard(corrected: dict[str, Any]) -> None:
    click.echo("\nThe leaderboard as people would have scored it")
    rows = []
    for row in corrected["leaderboard"]:
        ranks, official = row["rank_range"] and "{}–{}".format(*row["rank_range"]), row["official"]
        rows.append([row["rank"], row["team"], row["final"], ranks, official["rank"], official["final"]])
    print_table(["Rank", "Team", "Final", "Rank range", "Official rank", "Official final"], rows)
    for sentence in corrected["warnings"] + corrected["summary"]:
        print_table([sentence], [])
