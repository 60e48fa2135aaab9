"""The leaderboard's tables. Figures are links only when a `challenge` is given, so public pages can use them too."""

from html import escape

from django import template
from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe
from django.utils.translation import gettext as _

from challenge.common.problems import Message
from challenge.models import Challenge
from challenge.ui.tags.text import say
from scoring.aggregators.results import FINAL, OVERALL, Results
from scoring.domain.leaderboard.grids import Cell, Line, leaderboard_grids, table_grid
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
    intervals = [cell.figure for line in lines for cell in line.cells if cell.figure.low is not None]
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
def figure_html(cell: Cell) -> SafeString:
    """A figure over its interval and counts. A page may have thousands, and a template takes ten times as long."""
    figure, text = cell.figure, cell.text
    parts = [
        f'<a class="value" href="{escape(cell.href)}">{text}</a>' if cell.href else f'<span class="value">{text}</span>'
    ]
    if interval := cell.interval:
        parts.append(f'<small><span class="visually-hidden">{escape(_("Interval"))} </span>{interval}</small>')
    if count := cell.own_count:
        parts.append(f"<small>n = {count}</small>")
    if figure.penalised:
        parts.append(_toned("bad", _("%(count)s penalised"), figure.penalised))
    if figure.outstanding:
        parts.append(_toned("warn", _("%(count)s unscored"), figure.outstanding))
    if figure.excluded:
        parts.append(_toned("warn", _("%(count)s excluded"), figure.excluded))
    return mark_safe("\n".join(parts))


@register.filter
def cells_html(line: Line) -> SafeString:
    """The cells of a grid's line."""
    cells = []
    for cell in line.cells:
        column, withheld = cell.heading.column, line.standing.withheld
        kind = " final" if column.key == FINAL else "" if column.headline else " part"
        if column.key == FINAL and cell.figure.value is None and withheld:
            content = format_html('<span class="badge" title="{}">{}</span>', say(withheld), _("Withheld"))
        else:
            content = figure_html(cell)
        cells.append(f'<td class="num{kind}{" best" if cell.is_best else ""}">{content}</td>')
    return mark_safe("\n".join(cells))


def _toned(tone: str, text: str, count: int) -> str:
    return f'<small class="toned {tone}">{escape(text % {"count": count})}</small>'


@register.filter
def fault_title(fault: str) -> Message | str:
    return FAULTS.get(fault, fault)


@register.filter
def source_title(source: str) -> Message | str:
    return SOURCES.get(source, source)
