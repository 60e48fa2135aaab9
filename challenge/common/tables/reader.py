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
from challenge.common.problems import InputError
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


def read_table(path: Path, is_header: HeaderTest | None = None, *, name: str | None = None) -> Table:
    """The first table in the file."""
    return read_tables(path, is_header, name=name)[0]


def read_tables(path: Path, is_header: HeaderTest | None = None, *, name: str | None = None) -> list[Table]:
    """`name` stands for the file in errors."""
    file = name or path.name
    return parse_tables(read_table_bytes(path, file), file, is_header)


def read_table_bytes(path: Path, file: str) -> bytes:
    try:
        refuse_large_table(path.stat().st_size, file)
        return path.read_bytes()
    except OSError as error:
        raise InputError("This file cannot be read: %(detail)s.", file=file, detail=error.strerror) from error


def parse_tables(data: bytes, file: str, is_header: HeaderTest | None = None) -> list[Table]:
    """One table for each sheet that has a row passing `is_header`.

    When none has, the likeliest header is taken, so that the caller can say which columns it lacks.
    """
    if data.startswith(OLD_EXCEL_START):
        raise InputError("This is an old or password-protected Excel file. Save it as XLSX or CSV.", file=file)
    if data.startswith(ZIP_START):
        sheets = {title: _tidy(rows, file) for title, rows in read_sheets(data, file)}
    else:
        sheets = {"": _read_text(decode_text(data, file), file, is_header)}

    headers = {title: _find_header(rows, is_header) for title, rows in sheets.items() if rows}
    if not headers:
        raise InputError("The file is empty.", file=file)
    chosen = [title for title, header in headers.items() if is_header is None or is_header(header.cells)]
    return [_cut_table(file, title, headers[title], sheets[title]) for title in chosen or list(headers)[:1]]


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
    # Files joined end to end repeat their header.
    body = [row for row in rows if row.line > header.line and row.cells != header.cells]
    if len(body) * len(header.cells) > MAX_CELLS:
        raise _too_large(file)
    for row in body:
        row.cells.extend([""] * (len(header.cells) - len(row.cells)))
    return Table(file, sheet, header.line, header.cells, body)
