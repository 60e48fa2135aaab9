"""Write tables that a spreadsheet opens with Chinese intact, and in which no text becomes a formula."""

import csv
import io
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from decimal import Decimal
from itertools import chain, islice
from typing import IO, Any
from unicodedata import east_asian_width
from urllib.parse import quote

Cell = str | int | float | Decimal | bool | datetime | None

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")
NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
NOT_IN_TITLES = re.compile(r"[\\/*?:\[\]]")
MAX_TITLE = 31
MAX_CELL_TEXT = 32_767
MAX_SHEET_ROWS = 1_048_575
MAX_COLUMN_WIDTH = 60
MAX_CHOICES_TEXT = 255


@dataclass(frozen=True)
class Sheet:
    """`choices` gives, by column number from 0, the only values that a person may type there.

    It and `wrapped`, which shows long text on several lines, apply to XLSX only.
    """

    title: str
    header: Sequence[str]
    rows: Iterable[Sequence[Cell]]
    choices: Mapping[int, Sequence[int | float | str]] = field(default_factory=dict)
    wrapped: bool = False


def write_csv(target: IO[bytes], sheet: Sheet) -> None:
    """UTF-8 with a byte-order mark, which Excel needs. Text that looks like a formula gets a leading apostrophe."""
    text = io.TextIOWrapper(target, encoding="utf-8-sig", errors="replace", newline="")
    csv.writer(text).writerows([_for_csv(cell) for cell in row] for row in chain([sheet.header], sheet.rows))
    text.detach()


def csv_address(sheet: Sheet) -> str:
    """An address that holds the file itself, for what the server does not keep."""
    write_csv(data := io.BytesIO(), sheet)
    return f"data:text/csv;charset=utf-8,{quote(data.getvalue())}"


def write_xlsx(target: IO[bytes], sheets: Iterable[Sheet]) -> None:
    """Rows are streamed. Those that pass Excel's limit continue on a further sheet."""
    import openpyxl

    workbook = openpyxl.Workbook(write_only=True)
    for sheet in sheets:
        rows = iter(sheet.rows)
        _write_sheet(workbook, sheet, islice(rows, MAX_SHEET_ROWS))
        for row in rows:
            _write_sheet(workbook, sheet, chain([row], islice(rows, MAX_SHEET_ROWS - 1)))
    workbook.save(target)


def _write_sheet(workbook: Any, sheet: Sheet, rows: Iterable[Sequence[Cell]]) -> None:
    from openpyxl.styles import Alignment, Font
    from openpyxl.utils import get_column_letter
    from openpyxl.worksheet.datavalidation import DataValidation

    # Two characters are left for the number that openpyxl adds to a repeated title.
    title = NOT_IN_TITLES.sub(" ", NOT_IN_XML.sub("", sheet.title))[: MAX_TITLE - 2].strip("' ")
    worksheet = workbook.create_sheet(title)
    worksheet.freeze_panes = "A2"
    rows = iter(rows)
    first_rows = list(islice(rows, 50))
    for column in range(len(sheet.header)):
        widest = max(_width(row[column]) for row in [sheet.header, *first_rows] if column < len(row))
        worksheet.column_dimensions[get_column_letter(column + 1)].width = min(widest + 3, MAX_COLUMN_WIDTH)
    for column, choices in sheet.choices.items():
        letter = get_column_letter(column + 1)
        listed = ",".join(map(str, choices)).replace('"', "")
        if len(listed) > MAX_CHOICES_TEXT:
            continue
        rule = DataValidation(type="list", formula1=f'"{listed}"', showErrorMessage=True)
        rule.add(f"{letter}2:{letter}{MAX_SHEET_ROWS}")
        worksheet.data_validations.append(rule)

    header = [_text_cell(worksheet, name) for name in sheet.header]
    for cell in header:
        cell.font = Font(bold=True)
    worksheet.append(header)
    for row in chain(first_rows, rows):
        cells = [_for_xlsx(worksheet, cell) for cell in row]
        for column, text in enumerate(row if sheet.wrapped else ()):
            if isinstance(text, str):
                cells[column] = _text_cell(worksheet, text)
                cells[column].alignment = Alignment(wrap_text=True, vertical="top")
        worksheet.append(cells)


def _for_csv(cell: Cell) -> Cell:
    if isinstance(cell, str) and (cell.startswith(FORMULA_STARTS) or cell.lstrip().startswith(FORMULA_STARTS)):
        return f"'{cell}"
    if isinstance(cell, datetime):
        return cell.isoformat(timespec="seconds")
    return _finite(cell)


def _for_xlsx(worksheet: Any, cell: Cell) -> Any:
    if isinstance(cell, str):
        is_plain = cell.isprintable() and not cell.startswith(("=", "#")) and len(cell) <= MAX_CELL_TEXT
        return cell if is_plain else _text_cell(worksheet, cell)
    if isinstance(cell, datetime) and cell.tzinfo:
        return cell.astimezone(UTC).replace(tzinfo=None)  # Excel has no time zones.
    return _finite(cell)


def _text_cell(worksheet: Any, text: str) -> Any:
    from openpyxl.cell import WriteOnlyCell

    text = NOT_IN_XML.sub("\N{REPLACEMENT CHARACTER}", text)
    cell = WriteOnlyCell(worksheet, text if len(text) <= MAX_CELL_TEXT else text[: MAX_CELL_TEXT - 1] + "…")
    cell.data_type = "s"  # Left alone, openpyxl stores "=..." as a formula and "#N/A" as an error.
    return cell


def _finite(cell: Cell) -> Cell:
    return None if isinstance(cell, float) and not math.isfinite(cell) else cell


def _width(cell: Cell) -> int:
    return sum(2 if east_asian_width(character) in "WF" else 1 for character in str(cell or "")[:MAX_COLUMN_WIDTH])
