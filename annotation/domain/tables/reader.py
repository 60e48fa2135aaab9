"""Read a table of ratings into one row per score."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

from annotation.domain.tables import names
from annotation.domain.tables.cells import parse_score
from annotation.domain.tables.choices import Choices
from annotation.domain.tables.files import find_tables, recognise_tables
from annotation.domain.tables.layout import Layout, ScoreColumn, find_layout, looks_like_header
from annotation.domain.tables.rows import UNNAMED_DIMENSION, RatingRow, drop_repeats, unify_spellings, warn_of_namesakes
from annotation.domain.tables.tools import own
from annotation.domain.tables.tools.export import Export
from challenge.common.names import fold
from challenge.common.problems import InputError, Problem, Report
from challenge.common.tables.reader import Row, Table, read_table_bytes

MAX_NAME_LENGTH = 200
MAX_ITEM_LENGTH = 2000  # It may be a signed address.
MAX_SCORE = 1_000_000
MAX_RATINGS = 2_000_000
OPTIONAL_CELLS = ("task", "study", "length", "wanted")
LABELS_LIKE_BLANKS = ("none", "无")  # Among labels, these may be an answer rather than an empty cell.
NO_CHOICES = Choices()


@dataclass(frozen=True)
class RatingsTable:
    rows: list[RatingRow]
    warnings: list[Problem]
    layouts: list[Layout] = field(default_factory=list)


def read_ratings(source: Path | Table, *, choices: Choices = NO_CHOICES) -> RatingsTable:
    """Raises InputError with every problem found.

    Only a rater's first score for a clip is kept, since a second is not independent of it.
    """
    table = read_files({source.file if isinstance(source, Table) else source.name: source}, choices)
    report = Report(table.warnings)
    return RatingsTable(drop_repeats(table.rows, report), report.warnings, table.layouts)


def read_files(
    sources: Mapping[str, Path | Table], choices: Choices, required: Sequence[str] = (), *, verdicts: bool = False
) -> RatingsTable:
    """Every score in the files or tables, which `sources` names. `required` lists optional columns that are needed."""
    report = Report()
    exports = []
    for file, source in sources.items():
        if isinstance(source, Table):
            tables = [source]
        else:
            tables = find_tables(read_table_bytes(source, file), file, choices, report)
        exports += recognise_tables(tables, report, verdicts=verdicts)
    rows, layouts = parse_exports(exports, choices, report, required)
    report.raise_errors()
    if not rows:
        raise InputError("The table has no scores.", file=next(iter(sources)))
    exact = choices.exact_names or any(export.tool == own.TOOL for export in exports)
    return RatingsTable(unify_spellings(rows, report, exact_systems=exact), report.warnings, layouts)


def parse_exports(
    exports: Sequence[Export], choices: Choices, report: Report, required: Sequence[str] = ()
) -> tuple[list[RatingRow], list[Layout]]:
    """Reads the tables' scores and layouts. Bad lines and headers go to the report."""
    headings = {fold(heading): heading for export in exports for heading in export.table.header if heading}
    for name in choices.columns:
        if exports and fold(name) not in headings:
            report.error(
                "No column is headed “%(name)s”. The headings found are: %(headings)s.",
                file=exports[0].table.place,
                name=name[:200],
                headings=", ".join(headings.values())[:500],
            )
    filled = [each for each in exports if each.table.rows or not (each.tool or looks_like_header(each.table.header))]
    layouts = [find_layout(export, choices, report, required) for export in filled]
    rows = [row for layout in layouts if layout.complete for row in _TableReader(layout, choices, report).read()]
    warn_of_namesakes(rows, report)
    return rows, layouts


class _TableReader:
    def __init__(self, layout: Layout, choices: Choices, report: Report) -> None:
        self.table, self.layout, self.choices, self.report = layout.table, layout, choices, report
        self.place = self.table.place
        self.sheet_language = names.LANGUAGES.find(self.table.sheet) or ""
        self.is_missing = lru_cache(maxsize=1024)(choices.is_missing)
        self.judges = {fold(name) for name in choices.judges}
        self.blank_lines: list[int] = []
        self.answers: dict[str, Counter[str]] = {}  # how often each text is given, by dimension
        self.labelled: set[str] = set()  # the dimensions whose scores are labels

    def read(self) -> Iterator[RatingRow]:
        if len(self.table.rows) * len(self.layout.score_columns) > MAX_RATINGS:
            raise InputError("A table may hold at most %(limit)s scores.", file=self.place, limit=f"{MAX_RATINGS:,}")
        for row in self.table.rows:
            for column in self.layout.score_columns:
                if not self.is_missing(row.cells[column.index]):
                    self.answers.setdefault(self._dimension(row, column), Counter())[row.cells[column.index]] += 1
        self.labelled = set(filter(self._has_labels, self.answers))
        for position, row in enumerate(self.table.rows):
            if self._is_note(row):
                self.report.warning("This line is not a rating and was skipped.", file=self.place, line=row.line)
            elif self._is_whole(row):
                yield from self._read_row(row, position)
        if self.blank_lines:
            self.report.warning(
                "Empty scores were skipped: %(count)s, the first on this line.",
                file=self.place,
                line=self.blank_lines[0],
                count=len(self.blank_lines),
            )

    def _has_labels(self, dimension: str) -> bool:
        if levels := self._levels(dimension):
            return any(isinstance(level, str) for level in levels)
        answers = self.answers[dimension]
        return self.choices.labels or 2 * sum(n for text, n in answers.items() if _is_number(text)) < answers.total()

    def _is_note(self, row: Row) -> bool:
        """Whether the row is a remark or a row of totals."""
        if all(row.cells[index] for role, index in self.layout.roles.items() if role not in OPTIONAL_CELLS):
            return False
        first, *others = [cell for cell in row.cells if cell] or ["#"]
        return first.startswith("#") or bool(names.OTHER_COLUMNS.find(first)) or not (others or parse_score(first))

    def _is_whole(self, row: Row) -> bool:
        errors_before = len(self.report.errors)
        if len(row.cells) > len(self.table.header):
            self.report.error(
                "This line has more cells than the header. Does a value hold an unquoted separator?",
                file=self.place,
                line=row.line,
            )
        has_scores = any(not self.is_missing(row.cells[column.index]) for column in self.layout.score_columns)
        for role, index in self.layout.roles.items():
            column = self.table.header[index]
            if has_scores and not row.cells[index] and role not in OPTIONAL_CELLS:
                self.report.error(
                    "The cell under “%(column)s” is empty.", file=self.place, line=row.line, column=column
                )
            elif len(row.cells[index]) > (MAX_ITEM_LENGTH if role == "item" else MAX_NAME_LENGTH):
                self.report.error(
                    "The cell under “%(column)s” is too long.", file=self.place, line=row.line, column=column
                )
        return len(self.report.errors) == errors_before

    def _read_row(self, row: Row, position: int) -> Iterator[RatingRow]:
        cells = {role: row.cells[index] for role, index in self.layout.roles.items()}
        kind = _kind(cells["kind"]) if cells.get("kind") else self.layout.export.kind
        if kind is None:
            self.report.error(
                "The kind “%(value)s” is neither human nor judge.", file=self.place, line=row.line, value=cells["kind"]
            )
            return
        for column in self.layout.score_columns:
            dimension, rater = self._dimension(row, column), column.rater or cells["rater"]
            if (score := self._score(row.cells[column.index], dimension, row.line)) is not None:
                yield RatingRow(
                    rater=rater,
                    system=cells.get("system", ""),
                    item=cells.get("item", ""),
                    language=_language(cells.get("language", "")) or self.sheet_language,
                    dimension=dimension,
                    score=score,
                    kind="judge" if self.judges and fold(rater) in self.judges else kind,
                    task=cells.get("task", ""),
                    file=self.place,
                    line=row.line,
                    position=position,
                    column=self.table.header[column.index],
                    study=cells.get("study", ""),
                    levels=self._levels(dimension),
                    length=int(length) if (length := parse_score(cells.get("length", ""))) is not None else None,
                    wanted=cells.get("wanted") or None,
                )

    def _score(self, text: str, dimension: str, line: int) -> float | str | None:
        """The cell's score. It is None if the cell is empty, or if an error was reported for it."""
        is_label = dimension in self.labelled
        if self.is_missing(text) and not (
            is_label and text.casefold() in LABELS_LIKE_BLANKS and not self.choices.is_code(text)
        ):
            self.blank_lines.append(line)
        elif not is_label and (number := parse_score(text)) is not None and abs(number) <= MAX_SCORE:
            return number
        elif is_label and _is_number(text) and not (self.choices.labels or self._levels(dimension)):
            self.report.error(
                "“%(value)s” is a number among labels. Say that it stands for a missing score (--missing), or that it "
                "is a label too (--labels).",
                file=self.place,
                line=line,
                value=text[:50],
            )
        elif is_label and len(text) <= MAX_NAME_LENGTH:
            return text
        elif self.answers[dimension][text] > 1:
            self.report.error(
                "“%(value)s” is not a score. If it stands for a missing one, say so (--missing).",
                file=self.place,
                line=line,
                value=text[:50],
            )
        else:
            self.report.error("“%(value)s” is not a score.", file=self.place, line=line, value=text[:50])
        return None

    def _dimension(self, row: Row, column: ScoreColumn) -> str:
        written = row.cells[self.layout.roles["dimension"]] if "dimension" in self.layout.roles else ""
        return column.dimension or written or UNNAMED_DIMENSION

    def _levels(self, dimension: str) -> tuple[float | str, ...]:
        levels = self.layout.export.levels
        return levels.get(dimension) or levels.get("", ())


def _is_number(text: str) -> bool:
    """Whether the text was meant as a number. `4-5` is a mistyped score rather than a label."""
    return text[:1].isdigit() or parse_score(text) is not None


@lru_cache(maxsize=1024)
def _language(text: str) -> str:
    return names.LANGUAGES.find(text) or text.casefold()


@lru_cache(maxsize=1024)
def _kind(text: str) -> str | None:
    return names.KINDS.find(text)
