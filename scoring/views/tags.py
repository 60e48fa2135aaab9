"""The leaderboard's tables. Figures are links only when a `challenge` is given, so public pages can use them too."""

from django import template

from challenge.common.problems import Message
from challenge.models import Challenge
from scoring.aggregators.results import OVERALL, Results
from scoring.domain.leaderboard.grids import leaderboard_grids, table_grid
from scoring.domain.leaderboard.links import Links
from scoring.domain.leaderboard.plots import step_plot
from scoring.domain.leaderboard.titles import FAULTS, SOURCES, say_note
from scoring.domain.result_formats import format_value

register = template.Library()
register.filter("in_column", format_value)
register.filter("say_note", say_note)


@register.inclusion_tag("scoring/leaderboard/tables.html")
def leaderboard_table(
    results: Results, scope: str = OVERALL, challenge: Challenge | None = None, parts: bool = False
) -> dict[str, object]:
    grids = leaderboard_grids(results, scope, Links(challenge, scope), parts=parts)
    lines = [line for grid in grids for line in grid.lines]
    intervals = [cell.figure for line in lines for cell in line.cells if cell.interval]
    return {
        "grids": grids,
        "has_intervals": bool(intervals),
        "has_points": any(figure.low == figure.high for figure in intervals),
        "has_ranges": any(line.rank_range for line in lines),
    }


@register.inclusion_tag("scoring/leaderboard/side_tables.html")
def side_tables(results: Results, scope: str = OVERALL, challenge: Challenge | None = None) -> dict[str, object]:
    """The breakdowns and diagnostics that stand beside the leaderboard, with their plots."""
    links = Links(challenge, scope)
    shown = [(table, table_grid(table, results, scope, links)) for table in results.tables]
    return {"tables": [(table, grid, step_plot(table, results, scope)) for table, grid in shown if grid]}


@register.filter
def fault_title(fault: str) -> Message | str:
    return FAULTS.get(fault, fault)


@register.filter
def source_title(source: str) -> Message | str:
    return SOURCES.get(source, source)
