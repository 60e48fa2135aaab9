"""What one team may learn: its own figures and items, and of the other teams only the median and the best."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import median
from typing import Any, NotRequired, TypedDict

from django.utils.translation import gettext as _

from challenge.ui.charts import Intervals, Row
from challenge.ui.tags.text import language_title, say
from scoring.aggregators.results import FINAL, Column, Figure, Results, Standing
from scoring.domain.exports.marks import SECONDS, Mark, WorstFirst, list_marks
from scoring.domain.exports.method import full_title
from scoring.domain.exports.record import Record
from scoring.domain.result_formats import format_value


class ItemFeedback(TypedDict):
    item: str
    other_names: NotRequired[list[str]]
    task: dict[str, str]  # its title
    reply: str
    marks: list[Mark]


@dataclass(frozen=True)
class Comparison:
    title: str
    is_part: bool
    value: str
    interval: str
    count: int
    by_language: list[str]
    median: str
    best: str


def list_feedback(record: Record) -> dict[str, list[ItemFeedback]]:
    """Each team's replies with their marks, worst first."""
    marks, order = list_marks(record), WorstFirst(record)
    tasks = {item.id: record.protocol.task(item.task) for item in record.snapshot.items}
    feedback: dict[str, list[ItemFeedback]] = {team.name: [] for team in record.snapshot.teams}
    for response in record.snapshot.responses:
        if own := marks.get((response.team, response.item)):
            replies = (response.details or {}).get("content", {}).get("replies") or [""]
            task = tasks[response.item].title.root
            feedback[response.team].append(ItemFeedback(item=response.item, task=task, reply=replies[-1], marks=own))
    for items in feedback.values():
        items.sort(key=lambda item: order.key(tasks[item["item"]].key, item["marks"]))
    return {team: name_items(items, record.item_names) for team, items in feedback.items()}


def name_items(items: Sequence[ItemFeedback], names: Mapping[str, Sequence[str]]) -> list[ItemFeedback]:
    """Gives the items the names that teams know them by, where those are not their ids."""
    return [
        item | {"item": known[0], "other_names": list(known[1:])} if (known := names.get(item["item"])) else item
        for item in items
    ]


def feedback_context(results: Results, standing: Standing, items: Sequence[ItemFeedback]) -> dict[str, Any]:
    """For templates/scoring/exports/feedback_figures.html and feedback_items.html."""
    charted = [column for column in results.columns if column.headline and column.key != FINAL]
    scales: dict[tuple[Any, ...], list[Column]] = defaultdict(list)
    for column in charted:
        scales[column.scale, column.unit, "" if results.has_final else say(column.group)].append(column)
    own_tables = [
        replace(table, figures={standing.team: table.figures.get(standing.team, {})}) for table in results.tables
    ]
    return {
        "items": items,
        "standing": standing,
        "has_final": results.has_final,
        "final": format_value(standing.final, results.columns[0]),
        "ranked_teams": sum(other.rank is not None for other in results.standings),
        "faults": sum(standing.penalties.values()),
        "languages": list(map(language_title, results.languages)) if len(results.languages) > 1 else [],
        "comparisons": [_compare(results, standing, column) for column in results.columns],
        "charts": [_chart(standing, columns) for columns in scales.values() if len(columns) > 1],
        "own_results": replace(results, standings=[standing], tables=own_tables),
        "has_delays": any(mark.get("unit") == SECONDS for item in items for mark in item["marks"]),
        "has_replies": any(item["reply"] for item in items),
    }


def _compare(results: Results, standing: Standing, column: Column) -> Comparison:
    figure = standing.figure(column.key)
    values = [value for other in results.standings if (value := other.figure(column.key).value) is not None]
    best = {"higher": max(values, default=None), "lower": min(values, default=None)}.get(column.better)
    languages = results.languages if len(results.languages) > 1 else []
    return Comparison(
        title=full_title(column),
        is_part=not column.headline,
        value=format_value(figure.value, column),
        interval=_interval(figure, column),
        count=figure.count,
        by_language=[format_value(standing.figure(column.key, language).value, column) for language in languages],
        median=format_value(median(values) if values else None, column),
        best=format_value(best, column),
    )


def _interval(figure: Figure, column: Column) -> str:
    return "" if figure.low is None else f"[{format_value(figure.low, column)}, {format_value(figure.high, column)}]"


def _chart(standing: Standing, columns: list[Column]) -> Intervals:
    figures = [(say(column.title), standing.figure(column.key)) for column in columns]
    rows = [Row(title, figure.value, figure.low, figure.high) for title, figure in figures]
    groups = {say(column.group) for column in columns}
    title = (len(groups) == 1 and groups.pop()) or _("Scores with their 95% intervals")
    return Intervals(title, rows, domain=columns[0].scale, digits=columns[0].decimals, unit=columns[0].unit)
