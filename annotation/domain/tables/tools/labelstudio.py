"""Label Studio's exports: CSV, TSV, JSON-MIN and, once `annotations_of` has flattened it, full JSON."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from annotation.domain.tables.cells import decides
from annotation.domain.tables.tools.export import Export, column, describe_clips
from challenge.common.problems import Report
from challenge.common.tables.headers import normalise
from challenge.common.tables.reader import Row, Table

TOOL = "Label Studio"
OWN_COLUMNS = {"id", "annotator", "annotationid", "createdat", "updatedat", "leadtime", "agreement"}
# The controls Rating and Number export their value as [{"rating": 4}].
WRAPPED_NUMBER = re.compile(r"""\[?\{["'](?:rating|number)["']: ?([^,{}]{1,30})\}\]?""")


def is_header(cells: list[str]) -> bool:
    headings = set(map(normalise, cells))
    return {"id", "annotator"} <= headings and not headings.isdisjoint({"annotationid", "leadtime"})


def recognise(table: Table, report: Report) -> Export | None:
    if not is_header(table.header):
        return None
    headings = [normalise(heading) for heading in table.header]
    task, rater = headings.index("id"), headings.index("annotator")
    rows = [Row(row.line, [WRAPPED_NUMBER.sub(r"\1", cell) for cell in row.cells]) for row in table.rows]
    table = replace(table, rows=rows)
    # The export does not say which columns are a task's data and which are answers, but data never differ in a task.
    tasks = column(table, task)
    others = {index: heading for index, heading in enumerate(table.header) if headings[index] not in OWN_COLUMNS}
    data = {index: heading for index, heading in others.items() if decides(tasks, column(table, index))}
    roles = {"rater": rater, **describe_clips(table, data, tasks, task)}
    return Export(table, TOOL, roles, answers=others)


def annotations_of(task: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """A task of the full JSON export as the rows that the CSV export would have. Skipped annotations have none."""
    data = task["data"] if isinstance(task.get("data"), dict) else {}
    for annotation in _objects(task["annotations"]):
        if annotation.get("was_cancelled"):
            continue
        who = annotation.get("completed_by")
        row = {"annotator": who.get("email") or who.get("id") if isinstance(who, dict) else who}
        for result in _objects(annotation.get("result")):
            value = result.get("value")
            value = value.get(str(result.get("type")), value.get("text", value)) if isinstance(value, dict) else value
            row[str(result.get("from_name"))] = value[0] if isinstance(value, list) and len(value) == 1 else value
        yield {**data, **row, "id": task.get("id"), "annotation_id": annotation.get("id")}


def _objects(value: Any) -> list[dict[str, Any]]:
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []
