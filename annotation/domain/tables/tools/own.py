"""The sheets Ratings and Verdicts of `humdial export`, which also list evidence that does not count."""

from collections.abc import Sequence
from dataclasses import replace

from annotation.domain.tables.tools.export import Export
from challenge.common.problems import InputError, Report
from challenge.common.tables.reader import Row, Table
from challenge.common.text import parse_json
from challenge.protocol.schema import Score

TOOL = "humdial"
PLACE = ("item", "language", "task", "dimension")
RATINGS = {*PLACE, "rater", "system", "score", "study", "assignment", "counts", "excluded"}
VERDICTS = {*PLACE, "judge", "team", "score", "counts", "repeat", "status"}
COMPARISONS = {*PLACE, "rater", "system_a", "system_b", "choice", "score", "study", "method", "assignment", "excluded"}
AGREEMENT = {"study", "dimension", "shared_clips", "levels"}
FIGURES = (AGREEMENT, {"team", "faults", "unscored"}, {"team", "scored_by", "penalty"})


def is_header(cells: list[str]) -> bool:
    return any(headings <= set(cells) for headings in (RATINGS, VERDICTS, COMPARISONS, *FIGURES))


def read_export(tables: Sequence[Table], report: Report, *, verdicts: bool) -> list[Export]:
    """Takes the evidence that counts from the tables of one exported file."""
    levels = _find_levels(tables)
    exports = [_ratings(table, report) for table in tables if set(table.header) >= RATINGS]
    if verdicts:
        exports += [_verdicts(table) for table in tables if set(table.header) >= VERDICTS]
    has_answers = any(table.rows for table in tables if set(table.header) >= COMPARISONS)
    if has_answers and not any(export.table.rows for export in exports):
        raise only_answers(tables[0].file)
    if not exports:
        raise no_ratings(tables[0].file)
    return [replace(export, levels=levels) for export in exports]


def no_ratings(file: str) -> InputError:
    return InputError(
        "This export holds no ratings. Use the XLSX export, or the CSV export of the sheet “ratings”.", file=file
    )


def only_answers(file: str) -> InputError:
    return InputError(
        "This file holds no ratings, only the answers of a side-by-side test. Use “humdial preferences”.", file=file
    )


def _ratings(table: Table, report: Report) -> Export:
    at = {heading: index for index, heading in enumerate(table.header)}
    rows = [row for row in table.rows if row.cells[at["assignment"]] == "real" and not row.cells[at["excluded"]]]
    if count := len(table.rows) - len(rows):
        report.warning(
            "Ratings that are superseded, excluded, practice or checks were left out: %(count)s.",
            file=table.place,
            count=count,
        )
    roles = {role: at[role] for role in ("rater", "system", *PLACE, "study")}
    return Export(replace(table, rows=rows), TOOL, roles, {at["score"]: ""})


def _verdicts(table: Table) -> Export:
    """What each judge last said, with its repeats in order. Exports of version 0.1.0 have no column `audited`."""
    at = {heading: index for index, heading in enumerate(table.header)}
    last: dict[tuple[str, ...], Row] = {}
    for row in table.rows:
        is_audited = "audited" not in at or row.cells[at["audited"]].casefold() == "true"
        if is_audited and row.cells[at["status"]] == "scored" and row.cells[at["judge"]]:
            last[tuple(row.cells[at[name]] for name in ("judge", "team", *PLACE, "repeat"))] = row
    rows = sorted(last.values(), key=lambda row: row.cells[at["repeat"]].zfill(9))
    roles = {"rater": at["judge"], "system": at["team"]}
    roles |= {role: at[role] for role in (*PLACE, "length", "wanted") if role in at}
    return Export(replace(table, rows=rows), TOOL, roles, {at["score"]: ""}, kind="judge")


def _find_levels(tables: Sequence[Table]) -> dict[str, tuple[Score, ...]]:
    levels = {}
    for table in tables:
        if {"dimension", "levels"} <= set(table.header):
            name, scale = table.header.index("dimension"), table.header.index("levels")
            for dimension, text in {row.cells[name]: row.cells[scale] for row in table.rows}.items():
                values = parse_json(text or "[]", table.place)
                if isinstance(values, list) and all(isinstance(value, int | float | str) for value in values):
                    levels[dimension] = tuple(values)
    return levels
