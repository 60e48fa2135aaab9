"""The table of lines: item, language, task, line, speaker and text, with a few optional columns."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from authoring.assembly.rules import DUPLEX, check_script, check_splits, require_assemblable
from authoring.assembly.scripts import ABOUT, LineData, ScriptData, role_named
from challenge.common import limits
from challenge.common.names import fold
from challenge.common.problems import InputError, Report
from challenge.common.tables.headers import Vocabulary
from challenge.common.tables.reader import Row, Table, parse_number, parse_tables
from challenge.protocol import Protocol
from challenge.readers.dialogues.records import task_options
from challenge.readers.duplex.options import DuplexOptions
from challenge.readers.intake import ItemId
from challenge.readers.language import LANGUAGE_NAMES, language_in

REQUIRED = ("item", "language", "task", "line", "speaker", "text")
HEADER = (*REQUIRED, "emotion", *ABOUT)  # as tables are written; `actor` is read too
MAX_LINES = 100_000
_COLUMNS = Vocabulary(
    {
        "item": ["item id", "dialogue", "dialogue id", "script", "测试项", "台本", "剧本"],
        "language": ["lang", "语言", "语种"],
        "task": ["scenario", "任务", "场景"],
        "line": ["line id", "line no", "line number", "turn", "turn id", "句号", "行号", "轮次"],
        "speaker": ["speaker id", "说话人"],
        "text": ["utterance", "台词", "文本"],
        "emotion": ["情绪", "情感"],
        "split": ["划分"],
        "status": ["状态"],
        "topic": ["话题", "主题"],
        "drafted_by": ["起草模型"],
        "actor": ["配音员", "演员"],
        "revision": [],
    }
)
_SPLITS = Vocabulary({"dev": ["development", "开发集"], "test": ["测试集"]})
_STATUSES = Vocabulary(
    {
        "draft": ["to review", "待审核", "草稿"],
        "approved": ["approve", "已通过", "通过"],
        "rejected": ["reject", "已拒绝", "拒绝"],
    }
)


class Spellings:
    """The names by which people call a protocol's languages and tasks, in a table or in folders."""

    def __init__(self, protocol: Protocol) -> None:
        self._languages = protocol.languages
        names = {task.key: list(task.title.root.values()) for task in protocol.tasks}
        self._numbers = {}
        for task in protocol.tasks:
            if protocol.reader == DUPLEX:
                names[task.key] += DuplexOptions.of(protocol.reading, "reading").shape(task.key).folders
            else:
                names[task.key].append(task_options(task).file)
                if number := re.fullmatch(r"task(\d+)", task.key):
                    names[task.key] += [f"T{number[1]}", f"任务{number[1]}"]
                    self._numbers[float(number[1])] = task.key
        self._tasks = Vocabulary(names)

    def language(self, text: str) -> str | None:
        name = LANGUAGE_NAMES.get(fold(text), fold(text))
        return name if name in self._languages else language_in(name, self._languages)

    def task(self, text: str) -> str | None:
        number = parse_number(text)
        return self._tasks.find(text) if number is None else self._numbers.get(number)

    def split(self, text: str) -> str | None:
        return _SPLITS.find(text)


@dataclass(frozen=True)
class _Entry:
    line: LineData
    cells: dict[str, str]
    file: str


def read_scripts(data: bytes, file: str, protocol: Protocol, report: Report) -> list[ScriptData]:
    """The checked scripts of a CSV or XLSX file. Look at `report.errors` before using them."""
    return scripts_in(parse_tables(data, file, _is_header, report), protocol, report)


def scripts_in(tables: Iterable[Table], protocol: Protocol, report: Report) -> list[ScriptData]:
    """They come in the protocol's order and then by name, so the order of the rows does not matter."""
    require_assemblable(protocol)
    spellings, errors = Spellings(protocol), len(report.errors)
    entries: dict[ItemId, list[_Entry]] = defaultdict(list)
    for table in tables:
        columns = _find_columns(table)
        for row in table.rows:
            with report.catching():
                item, entry = _read_row(table, row, columns, protocol, spellings)
                entries[item].append(entry)
    if len(report.errors) > errors:  # A script that has lost a row would only give misleading errors.
        return []
    tasks = [task.key for task in protocol.tasks]
    order = sorted(entries, key=lambda id: (protocol.languages.index(id.language), tasks.index(id.task), id.key))
    scripts = []
    for item in order:
        with report.catching():
            scripts.append(_gather(item, entries[item], report))
            check_script(protocol, scripts[-1], report)
    check_splits(scripts, report)
    return scripts


def rows_of(scripts: Iterable[ScriptData]) -> Iterator[list[str | int]]:
    """The rows under HEADER that read back as these scripts."""
    for script in scripts:
        for line in script.lines:
            said: list[str | int] = [line.number, line.speaker, line.text, line.emotion]
            about = [script.split, script.status, script.topic, script.drafted_by]
            yield [script.item, script.language, script.task, *said, *about]


def _is_header(cells: list[str]) -> bool:
    return {"item", "text"} <= set(map(_COLUMNS.find, cells))


def _find_columns(table: Table) -> dict[str, int]:
    place: dict[str, Any] = {"file": table.place, "line": table.header_line or None}
    columns: dict[str, int] = {}
    for position, heading in enumerate(table.header):
        if (name := _COLUMNS.find(heading)) and columns.setdefault(name, position) != position:
            raise InputError(
                "Both “%(first)s” and “%(second)s” could be the column %(name)s. Remove or rename one.",
                first=table.header[columns[name]],
                second=heading,
                name=name,
                **place,
            )
    if missing := [name for name in REQUIRED if name not in columns]:
        raise InputError(
            "The table of lines needs the columns %(needed)s, and lacks: %(missing)s.",
            needed=", ".join(REQUIRED),
            missing=", ".join(missing),
            **place,
        )
    if not 0 < len(table.rows) <= MAX_LINES:
        raise InputError("The table must have from 1 to %(limit)s lines.", limit=f"{MAX_LINES:,}", file=table.place)
    return columns


def _read_row(
    table: Table, row: Row, columns: dict[str, int], protocol: Protocol, spellings: Spellings
) -> tuple[ItemId, _Entry]:
    def unknown(column: str, known: Iterable[str]) -> InputError:
        return InputError(
            "The column %(column)s holds “%(value)s”, which is none of: %(known)s.",
            column=column,
            value=cells[column][:80],
            known=", ".join(known),
            file=table.place,
            line=row.line,
        )

    if len(row.cells) > len(table.header):
        raise InputError(
            "This line has more cells than the header. Does a value hold an unquoted separator?",
            file=table.place,
            line=row.line,
        )
    cells = defaultdict(str, {name: row.cells[position] for name, position in columns.items()})
    limit = limits.KEY_CHARACTERS
    if not 0 < len(cells["item"]) <= limit:
        raise InputError(
            "An item's name must have from 1 to %(limit)s characters.", limit=limit, file=table.place, line=row.line
        )
    language, task = spellings.language(cells["language"]), spellings.task(cells["task"])
    if language is None:
        raise unknown("language", protocol.languages)
    if task is None:
        raise unknown("task", (each.key for each in protocol.tasks))
    if cells["split"]:
        if (split := spellings.split(cells["split"])) is None:
            raise unknown("split", ["dev", "test"])
        cells["split"] = split
    cells["status"] = _STATUSES.find(cells["status"]) or cells["status"]
    number = parse_number(cells["line"])
    if number is None or not number.is_integer() or not 0 <= number < MAX_LINES:
        raise InputError(
            "The column line holds “%(value)s”. Number each item's lines 1, 2, 3 and so on.",
            value=cells["line"][:80],
            file=table.place,
            line=row.line,
        )
    line = LineData(int(number), cells["speaker"], cells["text"], cells["emotion"], cells["actor"], row.line)
    return ItemId(language, task, cells["item"]), _Entry(line, cells, table.place)


def _gather(item: ItemId, entries: list[_Entry], report: Report) -> ScriptData:
    entries = sorted(entries, key=lambda entry: entry.line.number)
    for before, entry in pairwise(entries):
        about: dict[str, Any] = {"item": item.key, "file": entry.file, "line": entry.line.row}
        if entry.line.number == before.line.number:
            raise InputError(
                "Line %(number)s of %(item)s is also at %(other)s.",
                number=entry.line.number,
                other=f"{before.file}:{before.line.row}",
                **about,
            )
        if entry.line.number > before.line.number + 1:
            report.warning("Item %(item)s has no line %(number)s.", number=before.line.number + 1, **about)

    def given(column: str) -> list[str]:
        return list(dict.fromkeys(filter(None, (entry.cells[column] for entry in entries))))

    place: dict[str, Any] = {"file": entries[0].file, "line": entries[0].line.row}
    if len(given("split")) > 1:
        raise InputError("Item %(item)s has lines in both dev and test.", item=item.key, **place)
    if len(given("status")) > 1:
        raise InputError("The lines of %(item)s differ in status. Give them all the same.", item=item.key, **place)
    if len(topics := given("topic")) > 1:
        report.warning(
            "The lines of %(item)s differ in topic, so “%(first)s” counts.",
            item=item.key,
            first=topics[0][:80],
            **place,
        )
    lines = tuple(entry.line for entry in entries if role_named(entry.line.speaker) != "assistant")
    if len(lines) < len(entries):
        report.warning(
            "The assistant's lines in %(item)s are left out, as each system gives its own replies.",
            item=item.key,
            **place,
        )
    notes = {column: next(iter(given(column)), "") for column in (*ABOUT, "revision")}
    return ScriptData(item.key, item.language, item.task, lines, **notes, file=entries[0].file)
