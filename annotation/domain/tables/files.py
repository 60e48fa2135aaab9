"""From a file's bytes to its tables of ratings, each with what is known of the tool that wrote it."""

from collections.abc import Sequence
from pathlib import PurePath

from annotation.domain.tables.choices import IGNORE, Choices
from annotation.domain.tables.jsonfiles import parse_json_tables
from annotation.domain.tables.layout import looks_like_header
from annotation.domain.tables.tools import labelstudio, mturk, own, webmushra
from annotation.domain.tables.tools.export import Export
from challenge.common.names import fold
from challenge.common.problems import Report
from challenge.common.tables.reader import HeaderTest, Table, parse_tables
from challenge.common.text import decode_text

TOOLS = (webmushra, mturk, labelstudio)
JSON_SUFFIXES = (".json", ".jsonl")


def find_tables(
    data: bytes, file: str, choices: Choices, report: Report, also: HeaderTest | None = None
) -> list[Table]:
    """The tables in a file. `also` recognises the header of another kind of table that the caller can read."""
    chosen = {fold(heading) for heading, use in choices.columns.items() if use != IGNORE}

    def is_header(cells: list[str]) -> bool:
        if chosen and len(cells) > 1 and chosen <= set(map(fold, cells)):
            return True
        tests = (looks_like_header, own.is_header, *(tool.is_header for tool in TOOLS), also)
        return any(test and test(cells) for test in tests)

    if PurePath(file).suffix.lower() in JSON_SUFFIXES:
        return parse_json_tables(decode_text(data, file), file)
    return parse_tables(data, file, is_header, report)


def recognise_tables(tables: Sequence[Table], report: Report, *, verdicts: bool = False) -> list[Export]:
    """Finds which tool wrote each table of one file. Verdicts in our own exports are read only when asked for."""
    if any(own.is_header(table.header) for table in tables):
        return own.read_export(tables, report, verdicts=verdicts)
    return [next(filter(None, (tool.recognise(table, report) for tool in TOOLS)), Export(table)) for table in tables]
