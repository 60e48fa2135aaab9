from collections.abc import Sequence
from typing import Any

import click

import humdial
from challenge.domain.challenges import find_challenge
from challenge.domain.teams import require_team
from humdial.domain.database import open_database
from humdial.scoring_options import INCOMPLETE, REGRESSION, describe_column, scoring_options
from humdial.terminal import EXISTING_PATH, json_option, print_json, print_problems, print_table, warn
from scoring.aggregators.results import ItemValue
from scoring.domain.differences.comparison import CHANGE_TITLES, Choice, Comparison, Outcome
from scoring.domain.differences.teams import compare_in_challenge
from scoring.domain.result_formats import format_change, format_value

STATUSES = {Outcome.NO_REGRESSION: 0, Outcome.REGRESSION: REGRESSION, Outcome.UNDECIDED: INCOMPLETE}
CONCLUSIONS = {
    Outcome.NO_REGRESSION: "No clear regression. A loss as large as the intervals allow may have gone unseen.",
    Outcome.REGRESSION: "This is a regression.",
    Outcome.UNDECIDED: "The evidence cannot say whether this is a regression. See the warnings.",
}


@click.command()
@click.argument("first")
@click.argument("second")
@click.option("--column", multiple=True, metavar="KEY", help="Compare this column; by default, the main ones.")
@click.option("--language", metavar="CODE", help="Compare the items of one language.")
@click.option("--items", default=10, show_default=True, type=click.IntRange(0), help="Changed items to list.")
@click.option("--fail-on-regression", is_flag=True, help="Exit with 3 on a regression, and with 4 if undecided.")
@click.option("--tolerance", default=0.0, metavar="X", help="A loss of up to X in each --column is no regression.")
@click.option("--ignore-doubts", is_flag=True, help="Decide despite unscored items, other items or other judges.")
@click.option("--challenge", metavar="NAME", help="FIRST and SECOND are teams of this challenge.")
@click.option("--testset", type=EXISTING_PATH, help="For outputs that are not scored yet.")
@click.option("--protocol", metavar="P", help="For outputs: a built-in protocol or a TOML file.")
@click.option("--sample", type=click.IntRange(1), metavar="N", help="For outputs: score only N items.")
@click.option("--seed", type=int, help="Of the sample.")
@scoring_options
@json_option
def command(
    first: str,
    second: str,
    column: Sequence[str],
    language: str | None,
    items: int,
    fail_on_regression: bool,
    tolerance: float,
    ignore_doubts: bool,
    challenge: str | None,
    as_json: bool,
    **evaluating: Any,
) -> None:
    """Compare two systems or checkpoints on the same items.

    FIRST is the reference, and SECOND the new one. Each is a report or the JSON of `humdial evaluate`, a folder or a
    ZIP of outputs, or a team's name.
    """
    evaluating = {name: value for name, value in evaluating.items() if value}
    if challenge is None:
        comparison = humdial.compare(
            first,
            second,
            column=column,
            language=language,
            tolerance=tolerance,
            ignore_doubts=ignore_doubts,
            progress=True,
            on_warnings=print_problems,
            **evaluating,
        )
    elif evaluating:
        raise click.UsageError("A challenge has its own test set and rules, so the options for outputs have no use.")
    else:
        open_database()
        found = find_challenge(challenge)
        choice = Choice(column, language, tolerance, ignore_doubts)
        comparison = compare_in_challenge(require_team(found, first), require_team(found, second), choice)

    if as_json:
        print_json(comparison.as_json())
    else:
        _print_comparison(comparison, items)
    if comparison.simulated:
        warn("Simulated data: these scores say nothing about real systems.")
    print_problems(comparison.warnings)
    click.echo(CONCLUSIONS[comparison.outcome], err=as_json)
    if fail_on_regression:
        click.get_current_context().exit(STATUSES[comparison.outcome])


def _print_comparison(comparison: Comparison, items: int) -> None:
    rows = [
        [
            column.key,
            describe_column(column),
            *(format_value(figure.value, column) for figure in (each.first, each.second)),
            format_change(each.difference, column),
            None if each.low is None else f"[{format_change(each.low, column)}, {format_change(each.high, column)}]",
            str(CHANGE_TITLES[each.change]).lower()
            + (", but in doubt" if each.doubts and each.low is not None else ""),
        ]
        for each in comparison.columns
        for column in [each.column]
    ]
    print_table(["column", "", comparison.first, comparison.second, "difference", "95% interval", ""], rows)
    if shown := comparison.items[:items]:
        click.echo(f"\nThe items that changed most ({len(shown)} of {len(comparison.items)}):")
        changes = (
            [f"{pair.dimension} {_show(pair.first)} → {_show(pair.second)}" for pair in change.values]
            for change in shown
        )
        print_table(
            ["item", "change"], ([c.item.id, ", ".join(parts)] for c, parts in zip(shown, changes, strict=True))
        )
    click.echo()


def _show(value: ItemValue) -> str:
    text = f"{value.value:.4g}" if isinstance(value.value, float) else "–" if value.value is None else str(value.value)
    return f"{text} ({value.fault})" if value.fault else text
