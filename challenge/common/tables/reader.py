"""Find the table in a CSV, TSV or XLSX file, under whatever title, separator and encoding it was saved with."""

import csv
import io
import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

from challenge.common.limits import MB
from challenge.common.problems import InputError, Message, Report
from challenge.common.tables.strays import COMPARED_ROWS, Likeness
from challenge.common.tables.workbooks import read_sheets
from challenge.common.text import decode_text

MAX_BYTES = 64 * MB
MAX_ROWS = 1_000_000
MAX_COLUMNS = 1_000
MAX_CELLS = 10_000_000
HEADER_WITHIN_ROWS = 30
SEPARATORS = (",", "\t", ";", "|", "\N{FULLWIDTH COMMA}", "\N{FULLWIDTH SEMICOLON}")
ZIP_START = b"PK\x03\x04"
END_MARK = "\uffff"
OLD_EXCEL_START = b"\xd0\xcf\x11\xe0"

INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f\u2060\x1a"))
FORMULA_GUARD = re.compile(r"^'(?=[=+\-@])")
TEXT_FORMULA = re.compile(r'^="(.*)"$')
NUMBER = re.compile(r"[+-]?(\d+([.,]\d*)?|[.,]\d+)([eE][+-]?\d{1,2})?", re.ASCII)
# What spreadsheets, R, pandas, databases and people write where there is no value.
NO_VALUE = frozenset(
    {"", "-", "--", "–", "—", "/", ".", "?", "na", "n/a", "n.a.", "#n/a", "#na", "<na>", "null", "none", "nil", "\\n"}
    | {"nan", "-nan", "+nan", "nan%", ".nan", "np.nan", "#num!", "#div/0!", "1.#qnan", "-1.#qnan", "1.#ind", "-1.#ind"}
    | {"nan(ind)", "-nan(ind)", "undefined", "missing", "无", "缺失", "未评", "未评分"}
)

HeaderTest = Callable[[list[str]], bool]


@dataclass(frozen=True, slots=True)
class Row:
    line: int
    cells: list[str]


@dataclass(frozen=True)
class Table:
    """Cells are trimmed text. No row is empty or shorter than the header; a longer one has cells under no heading."""

    file: str
    sheet: str
    header_line: int
    header: list[str]
    rows: list[Row]

    @property
    def place(self) -> str:
        """The name of this table in messages: its file, and its sheet if it has one."""
        return f"{self.file} [{self.sheet}]" if self.sheet else self.file


def read_tables(path: Path, is_header: HeaderTest | None = None) -> list[Table]:
    return parse_tables(read_table_bytes(path, path.name), path.name, is_header)


def read_table_bytes(path: Path, file: str) -> bytes:
    try:
        refuse_large_table(path.stat().st_size, file)
        return path.read_bytes()
    except OSError as error:
        raise InputError("This file cannot be read: %(detail)s.", file=file, detail=error.strerror) from error


def parse_tables(
    data: bytes, file: str, is_header: HeaderTest | None = None, report: Report | None = None
) -> list[Table]:
    """One table for each visible sheet that has a row passing `is_header`.

    When none has, the likeliest header is taken, so that the caller can say which columns it lacks. Another sheet
    that seems to hold more of a table gives a warning, or an error where there is no `report` to take one.
    """
    if data.startswith(OLD_EXCEL_START):
        raise InputError("This is an old or password-protected Excel file. Save it as XLSX or CSV.", file=file)
    sheets: dict[str, list[Row]] = {}
    hidden: dict[str, list[Row]] = {}
    if data.startswith(ZIP_START):
        for title, is_visible, records in read_sheets(data, file):
            kept, top = (sheets, None) if is_visible else (hidden, HEADER_WITHIN_ROWS)
            kept[title] = _tidy(islice(records, top), file)
    else:
        sheets[""] = _read_text(decode_text(data, file), file, is_header)

    headers = {title: _find_header(rows, is_header) for title, rows in sheets.items() if rows}
    if not headers:
        raise InputError("The file is empty.", file=file)
    chosen = [title for title, header in headers.items() if is_header is None or is_header(header.cells)]
    tables = [_cut_table(file, title, headers[title], sheets[title]) for title in chosen or list(headers)[:1]]
    if is_header and chosen:
        for table in tables:
            _refuse_rows_above(table, sheets.pop(table.sheet))
        likeness = _likeness(tables[0])
        for title, rows in {**sheets, **hidden}.items():
            if likeness.is_continued_by([row.cells for row in rows[:HEADER_WITHIN_ROWS]]):
                _tell_of_unread_sheet(f"{file} [{title}]", report, is_hidden=title in hidden)
    return tables


def parse_number(text: str) -> float | None:
    """Read `4`, `4.5`, `4,5` or full-width digits. None for anything else, `nan` and `inf` included."""
    plain = unicodedata.normalize("NFKC", text).strip().replace("\N{MINUS SIGN}", "-")
    if len(plain) > 40 or not NUMBER.fullmatch(plain):
        return None
    return float(plain.replace(",", "."))


def is_blank(text: str) -> bool:
    """Whether a cell is empty, or says in one of the usual ways that it has no value."""
    return unicodedata.normalize("NFKC", text).casefold() in NO_VALUE


def table_of(file: str, sheet: str, records: Sequence[tuple[int, Mapping[str, str]]]) -> Table:
    """A table of numbered records, with a column for each key that any of them has."""
    header = list(dict.fromkeys(key for _, record in records for key in record))
    if len(header) > MAX_COLUMNS or len(header) * len(records) > MAX_CELLS:
        raise _too_large(file)
    rows = [Row(line, [_clean(record.get(key, "")) for key in header]) for line, record in records]
    return Table(file, sheet, 0, header, rows)


def refuse_large_table(size: int, file: str) -> None:
    if size > MAX_BYTES:
        raise InputError("A table may take at most %(limit)s MB.", file=file, limit=MAX_BYTES // MB)


def _read_text(text: str, file: str, is_header: HeaderTest | None) -> list[Row]:
    def fit(separator: str) -> tuple[bool, int]:
        top = _tidy(islice(_split(text, separator, file, strict=False), HEADER_WITHIN_ROWS * 2), file)
        if not top:
            return False, 0
        header = _find_header(top, is_header).cells
        return bool(is_header and is_header(header)), _filled(header)

    if text.count("\n") > MAX_ROWS or max(map(text.count, SEPARATORS)) > MAX_CELLS:
        raise _too_large(file)
    if not re.search(r"\w", text):
        return []
    text = re.sub(r'\A"?sep=.?"?(?=\r|\n)', "", text)
    return _tidy(_split(text, max(SEPARATORS, key=fit), file, strict=True), file)


def _split(text: str, separator: str, file: str, *, strict: bool) -> Iterator[tuple[int, list[str]]]:
    # A marker is added as the last line. If it ends up inside a cell, a quotation mark was never closed.
    lines = chain(io.StringIO(text, newline=""), ["\n", END_MARK])
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            if cells == [END_MARK]:
                return
            if strict and cells and cells[-1].endswith(END_MARK):
                raise InputError("A quotation mark on this line is never closed.", file=file, line=line)
            yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        if strict:
            raise InputError("A cell is too long. Is a quotation mark not closed?", file=file, line=line) from error


def _tidy(records: Iterator[tuple[int, list[str]]], file: str) -> list[Row]:
    rows: list[Row] = []
    cell_count = 0
    for line, record in records:
        cell_count += len(record)
        if line > MAX_ROWS or cell_count > MAX_CELLS or any(record[MAX_COLUMNS:]):
            raise _too_large(file, line)
        cells = [_clean(cell) for cell in record[:MAX_COLUMNS]]
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            rows.append(Row(line, cells))
    return rows


def _too_large(file: str, line: int | None = None) -> InputError:
    return InputError(
        "A table may have at most %(rows)s rows, %(columns)s columns and %(cells)s cells.",
        file=file,
        line=line,
        rows=f"{MAX_ROWS:,}",
        columns=f"{MAX_COLUMNS:,}",
        cells=f"{MAX_CELLS:,}",
    )


def _clean(cell: str) -> str:
    if not cell.isascii() or not cell.isprintable():
        cell = unicodedata.normalize("NFC", cell.translate(INVISIBLE)).replace("\N{NO-BREAK SPACE}", " ")
    cell = cell.strip()
    if cell[:1] in ("'", "="):
        return TEXT_FORMULA.sub(r"\1", FORMULA_GUARD.sub("", cell))
    return cell


def _find_header(rows: list[Row], is_header: HeaderTest | None) -> Row:
    top = rows[:HEADER_WITHIN_ROWS]
    for row in top:
        if is_header and is_header(row.cells):
            return row
    widths = sorted(_filled(row.cells) for row in top)
    return next(row for row in top if _filled(row.cells) >= widths[len(widths) // 2])


def _filled(cells: list[str]) -> int:
    return sum(map(bool, cells))


def _cut_table(file: str, sheet: str, header: Row, rows: list[Row]) -> Table:
    table = Table(file, sheet, header.line, header.cells, [])
    headings = {cell.casefold() for cell in header.cells if cell}
    for row in (row for row in rows if row.line > header.line):
        if headings.isdisjoint(map(str.casefold, row.cells)) or not _is_header_again(table, headings, row):
            table.rows.append(row)
    if len(table.rows) * len(header.cells) > MAX_CELLS:
        raise _too_large(file)
    for row in table.rows:
        row.cells.extend([""] * (len(header.cells) - len(row.cells)))
    return table


def _is_header_again(table: Table, headings: set[str], row: Row) -> bool:
    """Files joined end to end repeat their header. With other columns, the rows after it would be misread."""
    cells = list(map(str.casefold, row.cells))
    if cells == list(map(str.casefold, table.header)):
        return True
    names = set(filter(None, cells))
    if len(names & headings) > 1 and (names <= headings or names >= headings):
        raise InputError(
            "This is a second header, whose columns differ from those on line %(first)s. "
            "Give all rows the same columns, or put each table in a file or sheet of its own.",
            file=table.place,
            line=row.line,
            first=table.header_line,
        )
    return False


def _likeness(table: Table) -> Likeness:
    return Likeness(table.header, [row.cells for row in table.rows[:COMPARED_ROWS]])


def _refuse_rows_above(table: Table, rows: list[Row]) -> None:
    """Sorting a sheet together with its header leaves rows above it, which would pass for a title."""
    likeness = _likeness(table)
    for row in rows[:HEADER_WITHIN_ROWS]:
        if row.line < table.header_line and likeness.is_row(row.cells):
            raise InputError(
                "This looks like a row of the table, but the header is on line %(header)s. "
                "Move the header above all rows, or remove this line.",
                file=table.place,
                line=row.line,
                header=table.header_line,
            )


def _tell_of_unread_sheet(place: str, report: Report | None, *, is_hidden: bool) -> None:
    if is_hidden:
        cause = Message("This sheet is hidden, so its rows are not read. Show it, or delete it.")
    else:
        cause = Message("This sheet lacks the table's header, so its rows are not read. Add it, or delete the sheet.")
    if report is None:
        raise InputError(cause.template, file=place)
    report.warning(cause.template, file=place)
