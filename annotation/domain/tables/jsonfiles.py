"""Tables that were saved as JSON: a list of objects, one object a line, or our own export."""

from typing import Any

from annotation.domain.tables.cells import as_cell
from annotation.domain.tables.tools import own
from annotation.domain.tables.tools.labelstudio import annotations_of
from challenge.common.problems import InputError, Report
from challenge.common.tables.reader import Table, table_of
from challenge.common.text import json_records

MOST_VALUES = 4_000_000
EXPORTED_SHEETS = ("ratings", "verdicts", "comparisons")


def parse_json_tables(text: str, file: str) -> list[Table]:
    report = Report()
    records = list(json_records(text, file, report, MOST_VALUES))
    report.raise_errors()
    if not records:
        raise InputError("The file is empty.", file=file)
    _, first = records[0]
    if {"leaderboard", "agreement"} <= first.keys():
        sheets = {name: first[name] for name in EXPORTED_SHEETS if isinstance(first.get(name), list)}
        if not (sheets.get("ratings") or sheets.get("comparisons")):
            raise own.no_ratings(file)
        return [_table(file, name, list(enumerate(rows, start=1))) for name, rows in sheets.items() if rows]
    if "annotations" in first:
        records = [(line, row) for line, task in records if "annotations" in task for row in annotations_of(task)]
    return [_table(file, "", records)]


def _table(file: str, sheet: str, records: list[tuple[int, Any]]) -> Table:
    objects = [(line, record) for line, record in records if isinstance(record, dict)]
    return table_of(file, sheet, [(line, {k: as_cell(v) for k, v in each.items()}) for line, each in objects])
