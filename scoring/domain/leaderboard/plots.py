"""Charts of results, for pages and reports alike."""

from django.utils.translation import gettext as _

from challenge.ui.charts import Cell, HeatMap, Intervals, Lines, Point, Row, Series
from challenge.ui.tags.text import say
from scoring.aggregators.results import FINAL, OVERALL, Column, Difference, Results, Table
from scoring.domain.leaderboard.links import Links
from scoring.domain.result_formats import NO_VALUE, format_value, round_value

UNRANKED_COLOUR = 7
MOST_TEAMS_IN_MATRIX = 20


def interval_plot(
    results: Results, column: Column, scope: str = OVERALL, links: Links | None = None
) -> Intervals | None:
    rows = []
    for standing in results.standings:
        figure = standing.figure(column.key, scope)
        if figure.value is not None:
            href = links.figure(standing.team, column) if links else ""
            colour = UNRANKED_COLOUR if results.has_final and standing.rank is None else 0
            rows.append(Row(standing.team, round_value(figure.value, column), figure.low, figure.high, href, colour))
    if not rows:
        return None
    rows.sort(key=lambda row: row.value or 0, reverse=column.better != "lower")
    title = " · ".join(say(label) for label in (column.group, column.title) if label)
    if any(row.low is not None for row in rows):
        title = _("%(column)s, with 95%% intervals") % {"column": title}
    return Intervals(title, rows, digits=column.decimals, unit=column.unit)


def pair_matrix(results: Results) -> HeatMap | None:
    """Each row's final less each column's. Only clear differences are shaded, and they carry an arrow too."""
    if not any(difference.p_value is not None for difference in results.differences):
        return None
    final = results.all_columns()[FINAL]
    teams = [standing.team for standing in results.standings if standing.final is not None][:MOST_TEAMS_IN_MATRIX]
    cells = {}
    for difference in results.differences:
        cells[difference.first, difference.second] = _pair_cell(difference, difference.value, final)
        cells[difference.second, difference.first] = _pair_cell(difference, -difference.value, final)
    return HeatMap(
        _("Which pairs differ"),
        teams,
        teams,
        [[cells.get((row, column), Cell(None, text=NO_VALUE)) for column in teams] for row in teams],
        domain=(-1, 1),
        centre=0,
        note=_("The row's final less the column's. ▲ clearly better, ▼ clearly worse, ≈ no clear difference."),
    )


def _pair_cell(difference: Difference, gap: float, final: Column) -> Cell:
    text = ("+" if gap >= 0 else "−") + format_value(abs(gap), final)
    if not difference.clear:
        return Cell(None, text=f"≈ {text}")
    return Cell(0.7, text=f"▲ {text}") if gap > 0 else Cell(-0.7, text=f"▼ {text}")


def step_plot(table: Table, results: Results, scope: str = OVERALL) -> Lines | None:
    """A line for each team over the table's columns, such as the decay over rounds."""
    if not table.plot or not table.columns:
        return None
    series = []
    for standing in results.standings:
        own = table.figures.get(standing.team, {}).get(scope, {})
        steps = [(step, own[column.key]) for step, column in enumerate(table.columns, 1) if column.key in own]
        series.append(Series(standing.team, [Point(step, f.value, f.low, f.high) for step, f in steps]))
    first = table.columns[0]
    return Lines(
        say(table.title),
        series,
        x_ticks={step: say(column.title) for step, column in enumerate(table.columns, 1)},
        x_label=say(table.axis),
        digits=first.decimals,
        unit=first.unit,
        hide_title=True,
    )
