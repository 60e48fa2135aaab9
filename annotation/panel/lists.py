"""Lists of people to invite: typed one to a line, pasted from a spreadsheet, or saved as a table."""

import re

from annotation.panel.invitations import Invitee
from annotation.ratingtables import names
from challenge.problems import InputError
from challenge.tables.reading import Row, parse_tables

SEPARATOR = re.compile("[,\t;，；、]")


def read_typed_list(text: str, language: str = "") -> list[Invitee]:
    """Each line is a name, and after a comma or a tab a language. `language` serves the lines that give none."""
    rows = [
        Row(number, [cell.strip() for cell in SEPARATOR.split(line)])
        for number, line in enumerate(text.splitlines(), start=1)
        if SEPARATOR.sub("", line).strip()
    ]
    return _read_rows(rows, language, file="")


def read_saved_list(data: bytes, file: str, language: str = "") -> list[Invitee]:
    """A CSV, TSV or XLSX file, with or without a header."""
    table = parse_tables(data, file, _is_header)[0]
    return _read_rows([Row(table.header_line, table.header), *table.rows], language, table.place)


def _read_rows(rows: list[Row], language: str, file: str) -> list[Invitee]:
    if not rows:
        raise InputError("Give at least one name.")
    name_column, language_column = 0, 1
    if _is_header(rows[0].cells):
        roles = [_role(cell) for cell in rows[0].cells]
        name_column = roles.index("rater")
        language_column = roles.index("language") if "language" in roles else -1
        rows = rows[1:]
    invitees = []
    for row in rows:
        cells = dict(enumerate(row.cells))
        invitees.append(Invitee(cells.get(name_column, ""), cells.get(language_column) or language, row.line, file))
    return invitees


def _role(heading: str) -> str | None:
    return names.COLUMNS.find(heading) or names.FALLBACK_COLUMNS.find(heading)


def _is_header(cells: list[str]) -> bool:
    return any(_role(cell) == "rater" for cell in cells)
