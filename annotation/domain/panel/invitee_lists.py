"""Lists of people to invite: typed one to a line, pasted from a spreadsheet, or saved as a table.

Nobody on a list is left out in silence: a line that could be read in two ways is refused.
"""

import re
from collections.abc import Collection
from contextlib import suppress

from annotation.domain.panel.invitations import Invitee
from annotation.domain.tables import names
from challenge.accounts.members import clean_email
from challenge.common.names import fold
from challenge.common.problems import InputError, Problem, Report
from challenge.common.tables.headers import Vocabulary
from challenge.common.tables.reader import Row, parse_tables

SEPARATOR = re.compile("[,\t;，；、]")
# A file's commas are dealt with on reading it, and one that is left in a cell was quoted.
OTHER_SEPARATOR = re.compile("[\t;，；、]")
# The last word of a text, and what stands before the spaces, punctuation or bracket that lead to it.
LAST_WORD = re.compile(r"(?:(?P<name>.*[^\s,，:：/–-])(?:[\s,，:：/–]+(?:-\s+)?|(?=[(（])))?(?P<word>[^\s,，]+)")
ADDRESS = Vocabulary({"email": ["email address", "mail", "邮箱", "电子邮箱", "电子邮件", "邮箱地址"]})
CODE_FENCE = "```"  # It comes along when a list is copied from a chat.
LONGEST_LINE = 400

Codes = Collection[str]  # a protocol's languages, for those that have no common name


def read_typed_list(text: str, language: str = "", codes: Codes = ()) -> list[Invitee]:
    """Each line is a name, and after a comma or a tab a language. `language` serves the lines that give none."""
    rows = [
        Row(number, [cell.strip() for cell in SEPARATOR.split(line)])
        for number, line in enumerate(text.splitlines(), start=1)
        if SEPARATOR.sub("", line).strip() and not line.startswith(CODE_FENCE)
    ]
    if not rows:
        raise InputError("Give at least one name.")
    header = rows.pop(0).cells if _is_header(rows[0].cells) else None
    return _read_rows(rows, header, language, codes, file="")


def read_saved_list(data: bytes, file: str, language: str = "", codes: Codes = ()) -> list[Invitee]:
    """A CSV, TSV or XLSX file, with or without a header. Every sheet with a header is read."""
    tables = parse_tables(data, file, _is_header)
    if _is_header(tables[0].header):
        return [each for table in tables for each in _read_rows(table.rows, table.header, language, codes, table.place)]
    table, *others = parse_tables(data, file, lambda cells: True)
    if others:
        raise InputError("This file has several sheets. Head each list with the columns name and language.", file=file)
    if len(table.header) == 1 and table.header_line < tables[0].header_line:
        raise InputError(
            "This line could be a title or a person. Remove it, or add a language to it.",
            file=table.place,
            line=table.header_line,
        )
    rows = [
        Row(row.line, [part.strip() for cell in row.cells for part in OTHER_SEPARATOR.split(cell)])
        for row in [Row(table.header_line, table.header), *table.rows]
    ]
    return _read_rows(rows, None, language, codes, table.place)


def read_person(text: str, language: str = "", codes: Codes = ()) -> tuple[str, str]:
    """The name and the language in a text such as `Ann Lee` or `Ann Lee en`. `language` serves if it gives none."""
    parts = LAST_WORD.fullmatch(text.strip()) if len(text) <= LONGEST_LINE else None
    found = parts and _language(parts["word"], codes)
    if not parts or not found:
        return text, language
    name, word = parts["name"], parts["word"]
    # “En”, “Chi” and “English” are names too, unless punctuation or their spelling sets them apart.
    is_set_apart = name and text.strip().removeprefix(name).strip() != word
    is_no_name = not word[0].isalpha() or (word[0].islower() and not (name or "").islower()) or _is_chinese_word(word)
    if name and (is_set_apart or is_no_name):
        return name, found
    if name and found == _language(language, codes):
        return text, language
    raise InputError(
        "“%(word)s” could be a name or a language. Write the whole name, a comma, and then the language.", word=word
    )


def _read_rows(rows: list[Row], header: list[str] | None, language: str, codes: Codes, file: str) -> list[Invitee]:
    roles = [_role(cell) for cell in header or []]
    headings = [fold(cell) for cell in header or [] if _role(cell) == "rater"]
    if len(set(headings)) < len(headings):
        raise InputError("Several columns hold names. Put all the names in one.", file=file)
    report, invitees = Report(), []
    for row in (row for row in rows if not row.cells[0].startswith(CODE_FENCE)):
        try:
            people = _under_header(row.cells, roles) if header else _people_in(row.cells, codes)
            own = [cell for cell, role in zip(row.cells, roles, strict=False) if role == "email"]
            email = _address_in(own if header else row.cells) if len(people) == 1 else ""
            for name, given in people:
                person = (name, given) if given else read_person(name, language, codes)
                invitees.append(Invitee(*person, row.line, file, email))
        except InputError as error:
            report.add([Problem("error", error.message, file, row.line)])
    report.raise_errors()
    return invitees


def _address_in(cells: list[str]) -> str:
    """Nothing unless the line has just one, since a link must not go to somebody else, such as a supervisor."""
    addresses = set()
    for cell in cells:
        with suppress(InputError):
            addresses.add(clean_email(cell))
    addresses.discard("")
    return addresses.pop() if len(addresses) == 1 else ""


def _under_header(cells: list[str], roles: list[str | None]) -> list[tuple[str, str]]:
    by_role = dict(reversed(list(zip(roles, cells, strict=False))))
    _refuse_more(by_role.get("rater", ""), cells[len(roles) :])
    return [(by_role.get("rater", ""), by_role.get("language", ""))]


def _people_in(cells: list[str], codes: Codes) -> list[tuple[str, str]]:
    """A line holds one person, or several who each have their language."""
    filled = [cell for cell in cells if cell]
    if len(filled) % 2 == 0 and all(_language(cell, codes) for cell in filled[1::2]):
        return list(zip(filled[::2], filled[1::2], strict=True))
    _refuse_more(cells[0], cells[2:])
    return [(cells[0], cells[1] if len(cells) > 1 else "")]


def _refuse_more(name: str, cells: list[str]) -> None:
    """An e-mail address or a number beside a name is that person's. Anything else may be somebody else."""
    for cell in filter(None, cells):
        if _is_contact(name) or not _is_contact(cell):
            raise InputError(
                "This line has more than a name and a language: “%(cell)s”. Give each person a line of their own.",
                cell=cell[:50],
            )


def _is_contact(cell: str) -> bool:
    return "@" in cell or not any(character.isalpha() for character in cell)


def _is_chinese_word(word: str) -> bool:
    return len(word) > 1 and not word.isascii()


def _language(word: str, codes: Codes) -> str | None:
    bare = fold(word).strip("()")
    return bare if bare in codes else names.LANGUAGES.find(bare)


def _role(heading: str) -> str | None:
    return names.COLUMNS.find(heading) or names.FALLBACK_COLUMNS.find(heading) or ADDRESS.find(heading)


def _is_header(cells: list[str]) -> bool:
    """Whether the row names columns. A row with a language in it, such as `Listener, en`, is a person."""
    return any(_role(cell) == "rater" for cell in cells) and not any(_language(cell, ()) for cell in cells)
