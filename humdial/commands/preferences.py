from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import humdial
from annotation.domain.tables.rows import UNNAMED_DIMENSION
from annotation.maths.methods import CMOS, MUSHRA, PREFERENCE
from humdial.library.rating_tables import TableOptions
from humdial.table_options import report_reading, scale_option, table_options
from humdial.terminal import EXISTING_PATH, json_option, print_json, print_table

if TYPE_CHECKING:
    from humdial.library.side_by_side import GroupPreferences

MOST_PAIRS = 66
METHODS = {PREFERENCE: "Preference", CMOS: "CMOS", MUSHRA: "MUSHRA"}
PAIR_FIGURES = {PREFERENCE: ("Share", ".1%"), CMOS: ("CMOS", "+z.2f"), MUSHRA: ("Difference", "+z.1f")}


def _parse_answers(context: click.Context, parameter: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
    if not all("=" in each for each in given):
        raise click.BadParameter("write it as VALUE=a, VALUE=b or VALUE=tie")
    return dict(each.rsplit("=", 1) for each in given)


@click.command()
@click.argument("file", type=EXISTING_PATH)
@json_option
@click.option("--system-a-column", metavar="HEADING", help="The column of the system that came first.")
@click.option("--system-b-column", metavar="HEADING", help="The column of the system that came second.")
@click.option(
    "--answer", "answers", multiple=True, metavar="VALUE=a|b|tie", callback=_parse_answers, help="What a value means."
)
@click.option("--winner-names", is_flag=True, help="The answers name the winning system, even if it is called A or B.")
@click.option("--positive", type=click.Choice(["a", "b"]), help="The side that a high CMOS favours. By default b.")
@scale_option
@click.option("--reference", metavar="SYSTEM", help="MUSHRA's hidden reference.")
@click.option("--anchor", "anchors", multiple=True, metavar="SYSTEM", help="An anchor of MUSHRA, which gets no rank.")
@click.option("--screening/--no-screening", default=True, help="Leave out raters who miss MUSHRA's hidden reference.")
@table_options
def command(file: Path, as_json: bool, options: TableOptions, **settings: Any) -> None:
    """Rank systems by a side-by-side test: preferences, CMOS or MUSHRA.

    FILE is CSV, TSV, XLSX or JSON with the columns rater, item, system_a, system_b and choice (a, b or tie), or cmos
    (-3 to 3) in place of choice. For MUSHRA the columns are rater, item, system and score (0 to 100). The columns
    language and dimension are optional. Exports and releases of humdial are read as they stand.
    """
    result = humdial.preferences(file, **settings, **options)
    report_reading(result.columns, result.warnings)
    if as_json:
        print_json(result.as_json())
        return
    for group in result.groups:
        _print_group(group)


def _print_group(group: "GroupPreferences") -> None:
    dimension = None if group.dimension == UNNAMED_DIMENSION else group.dimension
    title = ", ".join(filter(None, [METHODS[group.method], dimension, group.language, group.study, group.judge]))
    print_table([f"{title}: {group.answers} answers, {group.raters} raters, {group.items} items"], [])
    heading, style = ("Mean", ".1f") if group.method == MUSHRA else ("Strength", "+z.3f")
    systems = [
        [
            *(each.rank, each.system, each.answers, _number(each.value, style), _range(each.low, each.high, style)),
            each.rank_range and _range(*each.rank_range, "d"),
        ]
        for each in group.systems
    ]
    print_table(["Rank", "System", "Answers", heading, "95% interval", "Rank range"], systems)
    click.echo()
    heading, style = PAIR_FIGURES[group.method]
    pairs = [
        [
            *(pair.first, pair.second, f"{pair.wins}/{pair.ties}/{pair.losses}", _number(pair.value, style)),
            *(_range(pair.low, pair.high, style), "clear" if pair.clear else ""),
        ]
        for pair in group.pairs
    ]
    if len(pairs) > MOST_PAIRS and not group.unbeaten:
        click.echo(f"The {len(pairs)} pairs are listed by --json.\n")
    elif pairs:
        print_table(["System", "Against", "Won/tied/lost", heading, "95% interval", ""], pairs)
        click.echo()
    for sentence in group.summary:
        print_table([str(sentence)], [])
    click.echo()


def _number(value: float | None, style: str) -> str | None:
    return None if value is None else format(value, style)


def _range(low: float | None, high: float | None, style: str) -> str | None:
    return None if low is None else f"{_number(low, style)} to {_number(high, style)}"
