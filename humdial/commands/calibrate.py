from pathlib import Path

import click

from humdial.terminal import EXISTING_FILE, json_option, print_json, print_problems, print_table

MEASURES = ("Bias", "MAE", "Spearman", "Kendall", "Kappa", "Teams' tau", "Rater's Spearman", "Constant's MAE")


@click.command()
@click.argument("file", type=EXISTING_FILE)
@click.option(
    "--raters",
    type=click.Choice(["expert", "skilled", "crowd"]),
    default="skilled",
    show_default=True,
    help="Who the people are. It sets the margin of the alternative annotator test.",
)
@json_option
def command(file: Path, raters: str, as_json: bool) -> None:
    """Audit judges against people, on any table.

    FILE is CSV, TSV or XLSX with the columns rater, system, item, language, dimension, score and kind (human or
    judge). A judge's further rows on one clip are its repeats.
    """
    # SciPy takes a second to load, which --help can do without.
    from scoring.audit.tables import audit_table
    from scoring.audit.wording import explain
    from scoring.maths.calibration import EPSILONS

    results, warnings = audit_table(file, EPSILONS[raters])
    print_problems(warnings)
    if as_json:
        print_json({"groups": [{**each.as_json(), "summary": list(map(str, explain(each)))} for each in results]})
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
