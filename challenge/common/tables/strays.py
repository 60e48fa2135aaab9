"""Tells rows that belong to a table, but lie above its header or on another sheet, from titles and notes."""

import re
from collections.abc import Sequence
from statistics import median_low

Cells = Sequence[str]
COMPARED_ROWS = 200
_NUMERIC = re.compile(r"[+-]?[\d.,]+")


class Likeness:
    def __init__(self, header: Cells, rows: Sequence[Cells]) -> None:
        """`rows` are the table's first, up to COMPARED_ROWS."""
        self._header = header
        marks = [_marks(cells) for cells in rows]
        self._usual = {mark for own in marks for mark in own}
        self._fewest_cells = max(2, median_low(map(len, marks or [_marks(header)])))

    def is_row(self, cells: Cells) -> bool:
        """Whether it is as full as the table's rows, and has a number, an address or a word where one of them does."""
        return self._is_full(cells) and not self._usual.isdisjoint(_marks(cells))

    def is_continued_by(self, sheet: Sequence[Cells]) -> bool:
        """Whether the sheet starts with a row like the table's, or with most of its header."""
        first = next(filter(self._is_full, sheet), ())
        return self.is_row(first) or 2 * len(set(first) & set(self._header)) > len(self._header)

    def _is_full(self, cells: Cells) -> bool:
        return sum(map(bool, cells)) >= self._fewest_cells


def _marks(cells: Cells) -> set[tuple[int, str]]:
    return {(index, _kind(cell)) for index, cell in enumerate(cells) if cell}


def _kind(cell: str) -> str:
    return "0" if _NUMERIC.fullmatch(cell) else "@" if "@" in cell else cell
