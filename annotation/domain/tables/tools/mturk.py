"""The results of a batch on Amazon Mechanical Turk, with one clip a row or, as in P.808, several."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from annotation.domain.tables import names
from annotation.domain.tables.cells import as_cell, is_media
from annotation.domain.tables.tools.export import Export, column, describe_clips, media_columns
from challenge.common.names import fold
from challenge.common.problems import InputError, Report
from challenge.common.tables.headers import normalise
from challenge.common.tables.reader import Row, Table, is_blank, table_of
from challenge.common.text import parse_json

TOOL = "MTurk"
NUMBERED = re.compile(r"(\D*)(\d{1,3})(\D*)")
CHECK_CLIPS = re.compile(r"input\.(?:tp\d*|tp_\w+|trap\w*|gold\w*)", re.I)

Record = dict[str, str]
Records = list[tuple[int, Record]]
Slots = dict[str, dict[int, str]]  # `Answer.qN` stands for the headings `Answer.q1`, `Answer.q2`..., by number


def is_header(cells: list[str]) -> bool:
    return "workerid" in map(normalise, cells) and any(_is("answer.", cell) for cell in cells)


def recognise(table: Table, report: Report) -> Export | None:
    if not is_header(table.header):
        # A batch that was tidied by hand is an ordinary table, but its rejected work must not count either.
        return Export(_accepted(table, report)) if "assignmentstatus" in map(normalise, table.header) else None
    records = [(row.line, _unpack(table, row, report)) for row in _accepted(table, report).rows]
    slots = _find_slots(records)
    if slots:
        checks, records = _find_check_clips(records), list(_one_clip_a_row(records, slots))
        records = _without_checks(records, next(iter(slots)), checks, table.place, report)
    if not records:
        return Export(replace(table, rows=[]), TOOL)
    table = replace(table_of(table.file, table.sheet, records), header_line=table.header_line)

    headings = {index: heading for index, heading in enumerate(table.header) if not slots or heading in slots}
    inputs = {index: _name(heading, slots) for index, heading in enumerate(table.header) if _is_input(heading)}
    answers = {index: _name(heading, slots) for index, heading in headings.items() if _is("answer.", heading)}
    plain = [normalise(heading) for heading in table.header]
    if slots:
        item = table.header.index(next(iter(slots)))
        shown = [item]
    else:
        # One recording may be shown with several texts, such as each system's written reply to it.
        media = media_columns(table, inputs)
        shown = [index for index in inputs if not media or index in media or _has_prose(column(table, index))]
        item = plain.index("hitid") if "hitid" in plain else next(iter(shown), -1)
        shown = shown or [item]
    clips = [tuple(row.cells[index] for index in shown) for row in table.rows]
    roles = {"rater": plain.index("workerid"), **describe_clips(table, inputs, clips, item)}
    roles = {role: index for role, index in roles.items() if index >= 0}
    return Export(table, TOOL, roles, answers={index: name for index, name in answers.items() if index != item})


def _is(prefix: str, heading: str) -> bool:
    return heading.casefold().startswith(prefix)


def _is_input(heading: str) -> bool:
    """Whether the column describes the clip. People also add columns such as `system` to a batch afterwards."""
    return _is("input.", heading) or names.COLUMNS.find(heading) in ("system", "item", "language", "dimension")


def _has_prose(cells: list[str]) -> bool:
    return any(" " in cell or not cell.isascii() for cell in cells)


def _name(heading: str, slots: Slots) -> str:
    """`Answer.naturalness`, `Answer.naturalness_N` and `Answer.qN_naturalness` all name naturalness."""
    name = heading.partition(".")[2] or heading
    if heading in slots and (parts := NUMBERED.fullmatch(next(iter(slots[heading].values())).partition(".")[2])):
        name = parts[3].strip("_-. ") or parts[1].strip("_-. ")
        return "score" if len(name) < 2 else name
    return name.removesuffix(".label")


def _accepted(table: Table, report: Report) -> Table:
    """Leaves out rejected work, which is marked in the status or, before it is uploaded, in the column Reject."""
    headings = [normalise(heading) for heading in table.header]
    kept, rejected = [], []
    for row in table.rows:
        cells = dict(zip(headings, row.cells, strict=False))
        status = normalise(cells.get("assignmentstatus", ""))
        if status == "rejected" or (status != "approved" and not is_blank(cells.get("reject", ""))):
            rejected.append(row.line)
        else:
            kept.append(row)
    if rejected:
        report.warning(
            "Rejected assignments were left out: %(count)s, the first on this line.",
            file=table.place,
            line=rejected[0],
            count=len(rejected),
        )
    return replace(table, rows=kept)


def _unpack(table: Table, row: Row, report: Report) -> Record:
    """Crowd HTML forms put all answers in one cell of JSON, and give each radio button a true or false of its own."""
    if len(row.cells) > len(table.header):
        report.error(
            "This line has more cells than the header. Does a value hold an unquoted separator?",
            file=table.place,
            line=row.line,
        )
    record = dict(zip(table.header, row.cells, strict=False))
    if packed := record.pop("Answer.taskAnswers", ""):
        try:
            record |= dict(_flatten("Answer", parse_json(packed)))
        except InputError as error:
            report.add(replace(problem, file=table.place, line=row.line) for problem in error.problems)
    unpacked: Record = {}
    for heading, cell in record.items():
        question, _, button = heading.rpartition(".")
        if _is("answer.", question) and cell.casefold() in ("true", "false"):
            pressed = [unpacked.get(question), button if cell.casefold() == "true" else ""]
            unpacked[question] = "|".join(filter(None, pressed))
        else:
            unpacked[heading] = "" if cell == "{}" else cell
    return unpacked


def _flatten(heading: str, value: Any) -> Iterator[tuple[str, str]]:
    if isinstance(value, list) and len(value) == 1:
        yield from _flatten(heading, value[0])
    elif isinstance(value, dict):
        for key, part in value.items():
            yield from _flatten(f"{heading}.{key}", part)
    else:
        yield heading, as_cell(value)


def _find_slots(records: Records) -> Slots:
    """Finds the numbered columns of a row with several clips. The columns that name the clips come first."""
    samples = {heading: cell for _, record in records for heading, cell in record.items() if cell}
    families: Slots = defaultdict(dict)
    for heading in dict.fromkeys(heading for _, record in records for heading in record):
        if (_is("input.", heading) or _is("answer.", heading)) and (parts := NUMBERED.fullmatch(heading)):
            families[f"{parts[1]}N{parts[3]}"][int(parts[2])] = heading
    clips = [
        name
        for name, family in families.items()
        if len(family) > 1 and any(is_media(samples.get(heading, "")) for heading in family.values())
    ]
    # A page that shuffles its clips answers with the address of each, and then the order of the inputs says nothing.
    clips.sort(key=lambda name: (not _is("answer.", name), not fold(name).endswith("url"), -len(families[name])))
    # The scores of `Answer.qN_url` begin with `Answer.qN`. Those of `Answer.url_N` may be any answers.
    stems = [(clip, fold(clip[: clip.rindex("N") + 1])) for clip in clips if _is("answer.", clip)]
    stems += [(clip, "answer." if _is("answer.", clip) else "") for clip in clips]
    for clip, stem in stems:
        fellows = {
            name: family
            for name, family in families.items()
            if name != clip and fold(name).startswith(stem) and family.keys() == families[clip].keys()
        }
        if any(_is("answer.", name) for name in fellows):
            return {clip: families[clip], **fellows}
    return {}


def _one_clip_a_row(records: Records, slots: Slots) -> Iterator[tuple[int, Record]]:
    spread = {heading for family in slots.values() for heading in family.values()}
    for line, record in records:
        shared = {
            heading: cell
            for heading, cell in record.items()
            if heading not in spread and not _is("answer.", heading) and not NUMBERED.fullmatch(heading)
        }
        for number in sorted(next(iter(slots.values()))):
            yield line, shared | {name: record.get(family[number], "") for name, family in slots.items()}


def _find_check_clips(records: Records) -> set[str]:
    """P.808 hides trapping clips and gold clips among each row's clips. Their answers test the worker."""
    return {
        cell
        for _, record in records
        for heading, cell in record.items()
        if CHECK_CLIPS.fullmatch(heading) and is_media(cell)
    }


def _without_checks(records: Records, clip: str, checks: set[str], file: str, report: Report) -> Records:
    kept = [(line, record) for line, record in records if record[clip] not in checks]
    if count := len(records) - len(kept):
        report.warning(
            "Answers to trapping and gold clips were left out: %(count)s. Workers were not screened by them.",
            file=file,
            count=count,
        )
    return kept
