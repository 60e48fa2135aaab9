"""The items behind one figure of one team."""

from dataclasses import dataclass, field
from statistics import fmean
from typing import Any

from challenge.models import Team
from challenge.protocol import Text
from scoring.aggregators.results import OVERALL, Column, ItemValue, Results
from scoring.aggregators.snapshot import Item, item_id


@dataclass
class ItemRow:
    item: Item
    values: dict[str, ItemValue] = field(default_factory=dict)  # by dimension

    @property
    def faults(self) -> list[str]:
        return sorted({value.fault for value in self.values.values() if value.fault})

    @property
    def outstanding(self) -> bool:
        return any(value.outstanding for value in self.values.values())

    @property
    def ratings(self) -> int:
        return max(value.ratings for value in self.values.values())

    @property
    def mean(self) -> float | None:
        numbers = [each.value for each in self.values.values() if isinstance(each.value, int | float)]
        return fmean(numbers) if numbers else None


@dataclass(frozen=True)
class ItemLine:
    row: ItemRow
    task: Text
    response: int
    excerpt: str
    values: list[ItemValue | None]


def items_behind(
    items: list[Item], results: Results, team: str, column: Column | None = None, scope: str = OVERALL
) -> list[ItemRow]:
    """In the order of their ids. With no column, all of the team's items."""
    rows = {item.id: ItemRow(item) for item in items if _chosen(item, column, scope)}
    for value in results.items:
        if value.team == team and value.item in rows and (column is None or value.dimension in column.dimensions):
            rows[value.item].values[value.dimension] = value
    return [row for row in rows.values() if row.values]


def _chosen(item: Item, column: Column | None, scope: str) -> bool:
    return scope in (OVERALL, item.language) and (column is None or column.covers(item))


def item_lines(team: Team, rows: list[ItemRow], dimensions: list[str]) -> list[ItemLine]:
    """One page of rows, with what the snapshot lacks: the key and the words of each response."""
    responses = team.responses.filter(current=True, item__key__in={row.item.key for row in rows})
    found = responses.values_list("id", "item__language", "item__task", "item__key", "item__content", "content")
    by_item = {item_id(*names): (key, _excerpt(asked, said)) for key, *names, asked, said in found}
    titles = {task.key: task.title for task in team.challenge.protocol.tasks}
    return [
        ItemLine(row, titles[row.item.task], *by_item[row.item.id], [row.values.get(key) for key in dimensions])
        for row in rows
        if row.item.id in by_item
    ]


def _excerpt(item: dict[str, Any], response: dict[str, Any]) -> str:
    """The scored reply of a dialogue, or else the last thing that the user said."""
    texts = response.get("replies") or [segment.get("text", "") for segment in item.get("segments", [])]
    return str(texts[-1]) if texts else ""
