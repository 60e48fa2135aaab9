"""The cells of an XLSX workbook, as text."""

import io
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from challenge.common.limits import MB
from challenge.common.packages import SAFE_COMPRESSION
from challenge.common.problems import InputError

MAX_UNPACKED_BYTES = 200 * MB
MAX_PACKING = 100  # Real workbooks compress about twentyfold. A far denser one could fill the memory.


def read_sheets(data: bytes, file: str) -> Iterator[tuple[str, bool, Iterator[tuple[int, list[str]]]]]:
    """Each sheet's title, whether it is visible, and its numbered rows. A formula gives its last calculated value."""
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
        yield sheet.title, sheet.sheet_state == "visible", _read_rows(sheet, file)


def _read_rows(sheet: Any, file: str) -> Iterator[tuple[int, list[str]]]:
    with _named_errors(file):
        sheet.reset_dimensions()  # Some programs state a wrong size, which would cut the table short.
        for line, values in enumerate(sheet.iter_rows(values_only=True), start=1):
            yield line, [_as_text(value) for value in values]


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
