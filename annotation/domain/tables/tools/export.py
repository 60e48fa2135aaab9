"""A table, with what is known of its columns from the tool that wrote it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from annotation.domain.tables import names
from annotation.domain.tables.cells import decides, is_media
from challenge.common.tables.reader import Table
from challenge.protocol.schema import Score


@dataclass(frozen=True)
class Export:
    """A table from no known tool has nothing but `table`. Columns are given by their position."""

    table: Table
    tool: str = ""
    roles: dict[str, int] = field(default_factory=dict)
    scores: dict[int, str] = field(default_factory=dict)  # sure to hold scores, each with its dimension or ""
    answers: dict[int, str] = field(default_factory=dict)  # may hold scores, each with its name
    kind: str = "human"
    levels: Mapping[str, tuple[Score, ...]] = field(default_factory=dict)  # by dimension; under "", of all


def column(table: Table, index: int) -> list[str]:
    return [row.cells[index] for row in table.rows]


def describe_clips(table: Table, inputs: dict[int, str], clips: Sequence[object], last_resort: int) -> dict[str, int]:
    """The roles of the columns that a requester gave a tool, by their names. `clips` says what each row is about.

    The item is the first likely column that, with the other roles, tells all the clips apart.
    """
    found = {index: names.COLUMNS.find(name) or names.FALLBACK_COLUMNS.find(name) for index, name in inputs.items()}
    plainest_first = sorted(inputs, key=lambda index: not names.COLUMNS.find(inputs[index]))
    roles: dict[str, int] = {}
    for index in plainest_first:
        role, cells = found[index], column(table, index)
        is_wanted = role in ("system", "language") or (role == "dimension" and names.COLUMNS.find(inputs[index]))
        if role and is_wanted and all(cells):
            roles.setdefault(role, index)

    named = [index for index in plainest_first if found[index] == "item" and inputs[index].casefold() != "id"]
    for index in [*named, *media_columns(table, inputs)]:
        keys = [tuple(row.cells[each] for each in (index, *roles.values())) for row in table.rows]
        if all(column(table, index)) and decides(keys, clips):
            return {**roles, "item": index}
    return {**roles, "item": last_resort}


def media_columns(table: Table, among: Mapping[int, str]) -> list[int]:
    return [index for index in among if is_media(next(filter(None, column(table, index)), ""))]
