"""Finds the two systems and the answers in a table of pairs. Its other columns are found as in any table."""

from dataclasses import replace

from annotation.domain.tables import names
from annotation.domain.tables.choices import SCORE, Choices
from annotation.domain.tables.comparisons import words
from annotation.domain.tables.comparisons.answers import side_of
from annotation.domain.tables.comparisons.rows import PairChoices
from annotation.domain.tables.layout import SIDES, Layout, usual_role
from annotation.domain.tables.tools.export import Export, column
from challenge.common.names import fold
from challenge.common.problems import InputError, Report
from challenge.common.tables.headers import normalise, without_note
from challenge.common.tables.reader import Row, Table

EACH_ROW = "(each row)"
SAMPLED_ROWS = 1000


def find_sides(header: list[str], choices: PairChoices) -> dict[str, int]:
    """The columns of the two systems, by role. It is empty unless both are there."""
    found: dict[str, int] = {}
    for role, chosen in zip(SIDES, (choices.system_a, choices.system_b), strict=True):
        if chosen:
            matches = [index for index, heading in enumerate(header) if fold(heading) == fold(chosen)]
        else:
            matches = [
                i for each in words.SIDE_COLUMNS for i, name in enumerate(header) if each.find(_own(name)) == role
            ]
        found |= {role: matches[0]} if matches else {}
    return found if len(set(found.values())) == len(SIDES) else {}


def no_sides(table: Table) -> InputError:
    return InputError(
        "No two columns name the systems of a pair, as “system_a” and “system_b” would. The headings found are: "
        "%(headings)s. Say which they are (--system-a-column, --system-b-column).",
        file=table.place,
        line=table.header_line,
        headings=", ".join(filter(None, table.header))[:300],
    )


def warn_of_pairs(layout: Layout, report: Report) -> None:
    """For a table that was read as plain ratings, where `a` counts as one answer whichever system it was."""
    header = layout.table.header
    sides = list(find_sides(header, PairChoices()).values())
    if sides and set(sides) <= set(layout.unused):
        report.warning(
            "“%(first)s” and “%(second)s” seem to name the systems of a pair. These figures ignore which system was on "
            "which side, so for a side-by-side test they are wrong. Use “humdial preferences”.",
            file=layout.table.place,
            first=header[sides[0]],
            second=header[sides[1]],
        )


def describe_pairs(export: Export, sides: dict[str, int], choices: Choices, report: Report) -> Export:
    """The export with the roles of a table of pairs."""
    table, chosen = export.table, choices.uses_in(export.table.header)
    roles = {role: index for role, index in export.roles.items() if index not in sides.values()} | sides
    free = [index for index in range(len(table.header)) if index not in chosen and index not in roles.values()]
    taken = {*chosen.values(), *roles, *(names.COLUMNS.find(table.header[index]) for index in free)}
    # Beside two systems' replies, a `question_id` is what they replied to and not what the rater was asked.
    if "item" not in taken and (asked := [i for i in free if normalise(table.header[i]) in ("questionid", "queryid")]):
        roles["item"] = asked[0]
    by_rater = [index for index in free if names.NUMBERED_RATER.fullmatch(table.header[index])]
    scored = [index for index, use in chosen.items() if use.startswith(SCORE)]
    has_rater = "rater" in taken or any(usual_role(table.header[index]) == "rater" for index in free)
    if by_rater and not has_rater:
        return replace(export, roles=roles, scores=dict.fromkeys(by_rater, ""))
    scores = {} if scored else _find_answers(table, free, sides, choices)
    if not has_rater and len(scored) < 2:
        report.warning(
            "No column names the raters, so each row was taken for another rater's. If people answered several rows, "
            "the intervals are too narrow: name their column (--rater-column).",
            file=table.place,
        )
        width = roles["rater"] = len(table.header)
        rows = [Row(r.line, [*r.cells[:width], str(n), *r.cells[width:]]) for n, r in enumerate(table.rows, start=1)]
        table = replace(table, header=[*table.header, EACH_ROW], rows=rows)
    return replace(export, table=table, roles=roles, scores=scores)


def _own(heading: str) -> str:
    """Without the prefix that MTurk gives it."""
    prefix, _, rest = heading.partition(".")
    return rest if prefix.casefold() in ("input", "answer") else heading


def _find_answers(table: Table, free: list[int], sides: dict[str, int], choices: Choices) -> dict[int, str]:
    """The column that is headed as the answer, or else every column of choices, each being a dimension."""
    headings = {index: _own(table.header[index]) for index in free}
    worded = [index for index in free if not usual_role(headings[index]) and _holds_sides(table, index, sides, choices)]
    for vocabulary in words.ANSWER_COLUMNS:
        if headed := [index for index in free if vocabulary.find(headings[index])]:
            if len(headed) == 1:
                return {headed[0]: ""}
            return {index: _note(headings[index]) for index in headed}
    if found := worded or [index for index in free if names.QUESTIONS.find(headings[index])]:
        if against := next((headings[i] for i in found if words.AGAINST.search(fold(headings[i]))), None):
            raise InputError(
                "The column “%(column)s” seems to name the worse side, and answers are read as naming the better. "
                "Leave it out (--ignore-column), or name it (--score-column) and turn it round (--answer a=b "
                "--answer b=a).",
                file=table.place,
                line=table.header_line,
                column=against,
            )
        return {index: without_note(headings[index]) for index in found}
    raise InputError(
        "No column holds the answers, as “choice” or “cmos” would. The headings found are: %(headings)s. Say which "
        "does (--score-column).",
        file=table.place,
        line=table.header_line,
        headings=", ".join(filter(None, table.header))[:300],
    )


def _note(heading: str) -> str:
    """`Choice (naturalness)` names naturalness."""
    return heading.replace(without_note(heading), "", 1).strip(" ()[]【】（）") or heading


def _holds_sides(table: Table, index: int, sides: dict[str, int], choices: Choices) -> bool:
    """Whether most cells name a side or a system in words. A column of 1 and 2 may be anything."""
    if names.OTHER_COLUMNS.find(table.header[index]) or names.METADATA_HEADING.fullmatch(fold(table.header[index])):
        return False
    columns = (column(table, each)[:SAMPLED_ROWS] for each in (index, *sides.values()))
    rows = [row for row in zip(*columns, strict=True) if not choices.is_missing(row[0])]
    return 2 * sum(cell in pair or (not cell.isdigit() and side_of(cell) is not None) for cell, *pair in rows) > len(
        rows
    )
