"""Read a table of ratings into one row per score."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from annotation.ratingtables import names
from annotation.ratingtables.layout import Layout, find_layout, is_blank, looks_like_header, missing_column, parse_score
from challenge.names import fold
from challenge.problems import InputError, Problem, Report
from challenge.tables.reading import Row, Table, read_tables

UNNAMED_DIMENSION = "score"
MAX_NAME_LENGTH = 200
MAX_SCORE = 1_000_000
MAX_RATINGS = 2_000_000


@dataclass(frozen=True, slots=True)
class RatingRow:
    """`system`, `language` and `task` are empty where the table has no such column. `kind` is human or judge."""

    rater: str
    system: str
    item: str
    language: str
    dimension: str
    score: float
    kind: str = "human"
    task: str = ""
    file: str = ""
    line: int = 0


@dataclass(frozen=True)
class RatingsTable:
    rows: list[RatingRow]
    warnings: list[Problem]


def read_ratings(path: Path, *, name: str | None = None, required: Sequence[str] = ()) -> RatingsTable:
    """Raises InputError with every problem found. `required` lists optional columns that the caller needs.

    Only a rater's first score for a clip is kept, since a second is not independent of it.
    """
    report = Report()
    rows = [
        row
        for table in read_tables(path, looks_like_header, name=name)
        for row in parse_ratings(table, report, required)
    ]
    report.raise_errors()
    if not rows:
        raise InputError("The table has no scores.", file=name or path.name)
    return RatingsTable(_drop_repeats(rows, report), report.warnings)


def parse_ratings(table: Table, report: Report, required: Sequence[str] = ()) -> list[RatingRow]:
    """Bad lines go to the report. A header that cannot be understood raises InputError."""
    if not table.rows and looks_like_header(table.header):
        return []
    layout = find_layout(table, report)
    for role in required:
        if role not in layout.roles:
            raise missing_column(table, role)
    return list(_TableReader(table, layout, report).read())


class _TableReader:
    def __init__(self, table: Table, layout: Layout, report: Report) -> None:
        self.table, self.layout, self.report = table, layout, report
        self.place = table.place
        self.sheet_language = names.LANGUAGES.find(table.sheet) or ""
        self.blank_lines: list[int] = []
        self.spellings: dict[tuple[str, str], str] = {}

    def read(self) -> Iterator[RatingRow]:
        if len(self.table.rows) * len(self.layout.score_columns) > MAX_RATINGS:
            raise InputError("A table may hold at most %(limit)s scores.", file=self.place, limit=f"{MAX_RATINGS:,}")
        for row in self.table.rows:
            if self._is_note(row):
                self.report.warning("This line is not a rating and was skipped.", file=self.place, line=row.line)
            elif self._is_whole(row):
                yield from self._read_row(row)
        if self.blank_lines:
            self.report.warning(
                "Empty scores were skipped: %(count)s, the first on this line.",
                file=self.place,
                line=self.blank_lines[0],
                count=len(self.blank_lines),
            )

    def _is_note(self, row: Row) -> bool:
        """A remark, or a row of totals."""
        if all(row.cells[index] for role, index in self.layout.roles.items() if role not in ("score", "task")):
            return False
        first, *others = (cell for cell in row.cells if cell)
        return first.startswith("#") or bool(names.OTHER_COLUMNS.find(first)) or not (others or parse_score(first))

    def _is_whole(self, row: Row) -> bool:
        errors_before = len(self.report.errors)
        if len(row.cells) > len(self.table.header):
            self.report.error(
                "This line has more cells than the header. Does a value hold an unquoted separator?",
                file=self.place,
                line=row.line,
            )
        has_scores = any(not is_blank(row.cells[column.index]) for column in self.layout.score_columns)
        for role, index in self.layout.roles.items():
            column = self.table.header[index]
            if has_scores and not row.cells[index] and role != "task":
                self.report.error(
                    "The cell under “%(column)s” is empty.", file=self.place, line=row.line, column=column
                )
            elif len(row.cells[index]) > MAX_NAME_LENGTH:
                self.report.error(
                    "The cell under “%(column)s” is too long.", file=self.place, line=row.line, column=column
                )
        return len(self.report.errors) == errors_before

    def _read_row(self, row: Row) -> Iterator[RatingRow]:
        kind = _kind(self._cell(row, "kind"))
        if kind is None:
            self.report.error(
                "The kind “%(value)s” is neither human nor judge.",
                file=self.place,
                line=row.line,
                value=self._cell(row, "kind"),
            )
            return
        for column in self.layout.score_columns:
            text = row.cells[column.index]
            score = _score(text)
            dimension = column.dimension or self._cell(row, "dimension") or UNNAMED_DIMENSION
            if is_blank(text):
                self.blank_lines.append(row.line)
            elif score is None or abs(score) > MAX_SCORE:
                self.report.error("“%(value)s” is not a score.", file=self.place, line=row.line, value=text[:50])
            else:
                yield RatingRow(
                    rater=column.rater or self._cell(row, "rater"),
                    system=self._spelling("system", self._cell(row, "system")),
                    item=self._cell(row, "item"),
                    language=_language(self._cell(row, "language")) or self.sheet_language,
                    dimension=self._spelling("dimension", dimension),
                    score=score,
                    kind=kind,
                    task=self._cell(row, "task"),
                    file=self.place,
                    line=row.line,
                )

    def _cell(self, row: Row, role: str) -> str:
        return row.cells[self.layout.roles[role]] if role in self.layout.roles else ""

    def _spelling(self, role: str, name: str) -> str:
        """`Aurora` and `aurora` are one name, spelled as it first was. Not so for raters: crowd ids differ by case."""
        return self.spellings.setdefault((role, _folded(name)), name)


# A table repeats a few values many thousands of times.
_score = lru_cache(maxsize=1024)(parse_score)
_folded = lru_cache(maxsize=4096)(fold)


@lru_cache(maxsize=1024)
def _language(text: str) -> str:
    return names.LANGUAGES.find(text) or text.casefold()


@lru_cache(maxsize=1024)
def _kind(text: str) -> str | None:
    return names.KINDS.find(text) if text else "human"


def _drop_repeats(rows: list[RatingRow], report: Report) -> list[RatingRow]:
    first: dict[tuple[str, ...], RatingRow] = {}
    repeats = []
    for row in rows:
        key = (row.kind, row.rater, row.system, row.task, row.item, row.language, row.dimension)
        if (earlier := first.setdefault(key, row)) is not row:
            repeats.append((earlier, row))
    if repeats:
        earlier, later = repeats[0]
        report.warning(
            "%(rater)s already scored this clip on line %(first)s. Such repeats were left out: %(count)s in all. "
            "If they are different clips, add the column that tells them apart, such as system or language.",
            file=later.file,
            line=later.line,
            rater=later.rater,
            first=earlier.line,
            count=len(repeats),
        )
    return list(first.values())
