"""Label Studio's exports: CSV, TSV, JSON-MIN and, once `annotations_of` has flattened it, full JSON."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from annotation.domain.tables.cells import decides, parse_score
from annotation.domain.tables.tools.export import Export, column, describe_clips, media_columns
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
    rows = [Row(row.line, list(map(_unwrap, row.cells))) for row in table.rows]
    table = replace(table, rows=rows)
    # The export does not say which columns are a task's data and which are answers, but data never differ in a task.
    tasks = column(table, task)
    others = {index: heading for index, heading in enumerate(table.header) if headings[index] not in OWN_COLUMNS}
    data = {index: heading for index, heading in others.items() if decides(tasks, column(table, index))}
    roles = {"rater": rater, **describe_clips(table, data, _find_clips(table, data, rater) or tasks, task)}
    return Export(table, TOOL, roles, answers=others)


def _unwrap(cell: str) -> str:
    wrapped = WRAPPED_NUMBER.fullmatch(cell)
    return wrapped[1] if wrapped else cell


def _find_clips(table: Table, data: dict[int, str], rater: int) -> Sequence[object] | None:
    """What each row is about, since people often give each annotator their own copy of a task.

    None if the files and texts of the tasks do not tell the clips apart.
    """
    if not media_columns(table, data):
        return None
    texts = [index for index in data if any(cell and parse_score(cell) is None for cell in column(table, index))]
    clips = [tuple(row.cells[index] for index in texts) for row in table.rows]
    return clips if len(set(zip(column(table, rater), clips, strict=True))) == len(clips) else None


def annotations_of(task: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """A task of the full JSON export as the rows that the CSV export would have. Skipped annotations have none."""
    data = task["data"] if isinstance(task.get("data"), dict) else {}
    for annotation in _objects(task["annotations"]):
        if annotation.get("was_cancelled"):
            continue
        who = annotation.get("completed_by")
        row = {"annotator": who.get("email") or who.get("id") if isinstance(who, dict) else who}
        answers: dict[str, list[Any]] = defaultdict(list)
        for result in _objects(annotation.get("result")):
            value = result.get("value")
            value = value.get(str(result.get("type")), value.get("text", value)) if isinstance(value, dict) else value
            answers[str(result.get("from_name"))] += value if isinstance(value, list) else [value]
        # Several answers to one question, as for the regions of a clip, stay a list and are not taken for a score.
        row |= {name: values[0] if len(values) == 1 else values for name, values in answers.items()}
        yield {**data, **row, "id": task.get("id"), "annotation_id": annotation.get("id")}


def _objects(value: Any) -> list[dict[str, Any]]:
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []
