from pathlib import Path

import click

from annotation.domain.tables.choices import Choices
from annotation.domain.tables.scales import Scale
from humdial.table_options import report_reading, scale_option, table_options
from humdial.terminal import EXISTING_PATH, json_option, print_json, print_table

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
def command(files: tuple[Path, ...], raters: str, scale: Scale | None, as_json: bool, choices: Choices) -> None:
    """Audit judges against people, on any table or a release.

    FILE is read as by `humdial agreement`, with a column kind (human or judge) or with --judge. People's scores and
    judges' may be in separate files. A judge's further rows on one clip are its repeats.
    """
    # SciPy takes a second to load, which --help can do without.
    from scoring.domain.audit.explanations import explain
    from scoring.domain.audit.rows import audit_snapshot
    from scoring.domain.audit.tables import audit_scores, nothing_to_audit, read_scores
    from scoring.domain.releases.audit import is_release, open_release
    from scoring.maths.calibration import EPSILONS

    if any(map(is_release, files)):
        if len(files) > 1:
            raise click.UsageError("Give a release by itself.")
        record = open_release(files[0])
        if not (results := audit_snapshot(record.protocol, record.snapshot, EPSILONS[raters])):
            raise nothing_to_audit(files[0].name)
        reading = report_reading([], [])
    else:
        table = read_scores(files, choices)
        results, warnings = audit_scores(table, EPSILONS[raters], scale)
        reading = report_reading(table.layouts, warnings)
    if as_json:
        groups = [{**each.as_json(), "summary": list(map(str, explain(each)))} for each in results]
        print_json({"groups": groups, **reading})
        return
    rows = []
    for result in results:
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
