"""webMUSHRA's results: mushra.csv, lss.csv, lms.csv, paired_comparison.csv and bs1116.csv."""

import re
from dataclasses import replace

from annotation.domain.tables import names
from annotation.domain.tables.tools.export import Export
from challenge.common.problems import Report
from challenge.common.tables.headers import normalise
from challenge.common.tables.reader import Row, Table

TOOL = "webMUSHRA"
SYSTEMS = ("ratingstimulus", "stimuli", "choicenonreference", "ratingnonreference")
ONLY_SCORE = ("ratingscore", "stimulirating", "choiceanswer")
ONE_OF_SEVERAL = re.compile(r"stimulirating\d+|rating(non)?referencescore")
SESSION = "(session)"


def is_header(cells: list[str]) -> bool:
    headings = set(map(normalise, cells))
    has_scores = any(name in ONLY_SCORE or ONE_OF_SEVERAL.fullmatch(name) for name in headings)
    return "trialid" in headings and has_scores and not headings.isdisjoint(SYSTEMS)


def recognise(table: Table, report: Report) -> Export | None:
    if not is_header(table.header):
        return None
    headings = [normalise(heading) for heading in table.header]
    roles = {"item": headings.index("trialid"), "system": next(headings.index(n) for n in SYSTEMS if n in headings)}
    scores = {
        index: "" if name in ONLY_SCORE else table.header[index]
        for index, name in enumerate(headings)
        if name in ONLY_SCORE or ONE_OF_SEVERAL.fullmatch(name)
    }
    rater = _find_rater(table, headings, roles["item"])
    if rater is None:
        rater, table = len(headings), _number_sessions(table, roles)
        report.warning(
            "No column names the listeners, so each run of rows was taken for one listener's session. If a column "
            "does name them, say which (--rater-column).",
            file=table.place,
        )
    levels = {"": tuple(range(101))} if "ratingscore" in headings else {}
    return Export(table, TOOL, {"rater": rater, **roles}, scores, levels=levels)


def _find_rater(table: Table, headings: list[str], trial: int) -> int | None:
    """Finds the column that names the listener: the session's id in later versions, or a questionnaire's field."""
    named = [index for index, name in enumerate(headings) if name == "sessionuuid"]
    named += [index for index, name in enumerate(headings) if name.endswith("email")]
    for vocabulary in (names.COLUMNS, names.FALLBACK_COLUMNS):
        named += [index for index, heading in enumerate(table.header) if vocabulary.find(heading) == "rater"]
    rows = [row for row in table.rows if row.cells[trial]]  # A remark or a row of totals has no listener.
    return next((index for index in named if all(row.cells[index] for row in rows)), None)


def _number_sessions(table: Table, roles: dict[str, int]) -> Table:
    """Adds a column of sessions. A new one begins where the questionnaire's answers change or a clip comes again."""
    rows: list[Row] = []
    heard: set[tuple[str, str]] = set()
    number, listener, width = 0, None, len(table.header)
    for row in table.rows:
        clip = (row.cells[roles["item"]], row.cells[roles["system"]])
        if clip in heard or row.cells[: roles["item"]] != listener:
            number, listener, heard = number + 1, row.cells[: roles["item"]], set()
        heard.add(clip)
        rows.append(Row(row.line, [*row.cells[:width], f"session {number}", *row.cells[width:]]))
    return replace(table, header=[*table.header, SESSION], rows=rows)
