"""The cells of an XLSX workbook, as text."""

import io
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, partial
from typing import Any

from challenge.common.limits import MB
from challenge.common.packages import SAFE_COMPRESSION
from challenge.common.problems import InputError

MAX_UNPACKED_BYTES = 200 * MB
MAX_PACKING = 100  # Real workbooks compress about twentyfold. A far denser one could fill the memory.


def read_sheets(data: bytes, file: str) -> Iterator[tuple[str, bool, Iterator[tuple[int, list[str]]]]]:
    """Each sheet's title, whether it is visible, and its numbered rows.

    A formula gives its last calculated value. One that was never calculated gives its own text, so it is no blank.
    """
    import openpyxl

    with _named_errors(file):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            members = archive.infolist()
        if any(member.compress_type not in SAFE_COMPRESSION for member in members):
            raise zipfile.BadZipFile("no spreadsheet program packs a workbook this way")
        unpacked = sum(member.file_size for member in members)
        limit = min(MAX_UNPACKED_BYTES, max(10 * MB, MAX_PACKING * len(data)))
        if unpacked > limit:
            raise InputError("This workbook may unpack to at most %(limit)s MB.", file=file, limit=limit // MB)
        workbook = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
    for sheet in workbook.worksheets:
        formulas = cache(partial(_read_formulas, data, sheet.title))
        yield sheet.title, sheet.sheet_state == "visible", _read_rows(sheet, formulas, file)


def _read_formulas(data: bytes, title: str) -> dict[str, str]:
    """openpyxl gives either the values or the formulas, so this reads the sheet a second time."""
    import openpyxl

    sheet = openpyxl.load_workbook(io.BytesIO(data), read_only=True)[title]
    sheet.reset_dimensions()
    cells = (cell for row in sheet.iter_rows() for cell in row if cell.data_type == "f")
    return {cell.coordinate: getattr(cell.value, "text", cell.value) for cell in cells}


def _read_rows(sheet: Any, formulas: Callable[[], dict[str, str]], file: str) -> Iterator[tuple[int, list[str]]]:
    def value_of(cell: Any) -> object:
        # A formula that was calculated to an empty text has another type, and a gap in a row has no coordinate.
        lacks_value = cell.value is None and cell.data_type == "n" and hasattr(cell, "coordinate")
        return formulas().get(cell.coordinate) if lacks_value else cell.value

    with _named_errors(file):
        sheet.reset_dimensions()  # Some programs state a wrong size, which would cut the table short.
        for line, cells in enumerate(sheet.iter_rows(), start=1):
            yield line, [_as_text(value_of(cell)) for cell in cells]


def _as_text(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else str(value)


@contextmanager
def _named_errors(file: str) -> Iterator[None]:
    """openpyxl has no error type of its own: a damaged part raises whatever its parser happens to meet."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        raise InputError("This is not a readable XLSX workbook. Save it again as XLSX or CSV.", file=file) from error
