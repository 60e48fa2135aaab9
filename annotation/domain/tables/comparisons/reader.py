"""Reads a table of side-by-side tests into one row for each answer."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from annotation.domain.tables.cells import parse_score
from annotation.domain.tables.choices import Choices
from annotation.domain.tables.comparisons.answers import Cell, interpret
from annotation.domain.tables.comparisons.columns import describe_pairs, find_sides, no_sides
from annotation.domain.tables.comparisons.rows import SIDE_VALUES, AnswerRow, PairChoices
from annotation.domain.tables.files import find_tables, recognise_tables
from annotation.domain.tables.layout import SIDES, Layout, usual_role
from annotation.domain.tables.reader import parse_exports
from annotation.domain.tables.rows import MOST_NAMED, drop_repeats, find_respellings, unify_spellings
from annotation.domain.tables.scales import check_scores
from annotation.domain.tables.tools import own
from annotation.domain.tables.tools.export import Export
from annotation.maths.methods import MUSHRA, PREFERENCE, SCALES
from challenge.common.problems import InputError, Problem, Report
from challenge.common.tables.reader import Table, read_table_bytes

HIGHEST_PLAIN_RATING = 10


@dataclass(frozen=True)
class AnswersTable:
    rows: list[AnswerRow]
    warnings: list[Problem]
    layouts: list[Layout]


def read_answers(source: Path | Table, choices: Choices, pairs: PairChoices) -> AnswersTable:
    """A table with two columns of systems holds pairs, and one with a single column MUSHRA. Raises InputError."""
    report, layouts = Report(), list[Layout]()
    if isinstance(source, Table):
        file, tables = source.file, [source]
    else:
        file, data = source.name, read_table_bytes(source, source.name)
        tables = find_tables(data, file, choices, report, also=lambda cells: bool(find_sides(cells, pairs)))
    if any(own.is_header(table.header) for table in tables):
        rows = [row for table in tables if set(table.header) >= own.COMPARISONS for row in _read_own(table, report)]
    else:
        exports = recognise_tables(tables, report)
        sided = [(export, sides) for export in exports if (sides := find_sides(export.table.header, pairs))]
        if sided:
            described = [describe_pairs(export, sides, choices, report) for export, sides in sided]
            rows = _read_pairs(described, choices, pairs, report, layouts)
        else:
            rows = _read_mushra(exports, choices, pairs, report, layouts)
    report.raise_errors()
    if not rows:
        raise InputError("This file holds no answers of a side-by-side test.", file=file)
    return AnswersTable(rows, report.warnings, layouts)


def _read_pairs(
    exports: Sequence[Export], choices: Choices, pairs: PairChoices, report: Report, layouts: list[Layout]
) -> list[AnswerRow]:
    cells = []
    for export in exports:
        rows, found = parse_exports([export], replace(choices, labels=True), report)
        layouts += found
        first, second = (export.roles[side] for side in SIDES)
        cells += [Cell(row, (each := export.table.rows[row.position].cells)[first], each[second]) for row in rows]
    cells = _drop_own_pairs(cells if choices.exact_names else _respell(cells, report), report)
    _warn_of_repeats(cells, report)

    dimensions = find_respellings(cell.row.dimension for cell in cells)
    columns: dict[str, list[Cell]] = defaultdict(list)
    for cell in cells:
        columns[dimensions.get(cell.row.dimension, cell.row.dimension)].append(cell)
    answers = []
    for dimension, column in columns.items():
        meaning = interpret(column, pairs, report)
        answers += [
            AnswerRow(
                *(meaning.method, cell.row.rater, cell.row.unit, cell.first, cell.second, value),
                *(cell.row.language, dimension),
                is_judge=cell.row.kind == "judge",
                reach=meaning.reach,
            )
            for cell, value in zip(column, meaning.values, strict=True)
            if value is not None
        ]
    return answers


def _respell(cells: list[Cell], report: Report) -> list[Cell]:
    """Two spellings that meet in a pair are two systems."""
    met = {frozenset((cell.first, cell.second)) for cell in cells}
    found = find_respellings(name for cell in cells for name in (cell.first, cell.second))
    names = {later: first for later, first in found.items() if {later, first} not in met}
    for later, first in islice(names.items(), MOST_NAMED):
        where = next(cell.row for cell in cells if later in (cell.first, cell.second))
        report.warning(
            "“%(later)s” was taken for a spelling of “%(first)s”. If they are two systems, use --exact-names.",
            file=where.file,
            line=where.line,
            later=later,
            first=first,
        )
    return [Cell(c.row, names.get(c.first, c.first), names.get(c.second, c.second)) for c in cells] if names else cells


def _drop_own_pairs(cells: list[Cell], report: Report) -> list[Cell]:
    if same := [cell.row for cell in cells if cell.first == cell.second]:
        report.warning(
            "Answers that compare a system with itself were left out: %(count)s, the first on this line.",
            file=same[0].file,
            line=same[0].line,
            count=len(same),
        )
    return [cell for cell in cells if cell.first != cell.second]


def _warn_of_repeats(cells: list[Cell], report: Report) -> None:
    seen: dict[object, Cell] = {}
    repeats = [
        cell.row
        for cell in cells
        for row in [cell.row]
        if seen.setdefault((row.rater, row.unit, row.language, row.dimension, cell.first, cell.second), cell)
        is not cell
    ]
    if repeats:
        report.warning(
            "A rater answered the same pair of one item again: %(count)s times, the first on this line. All these "
            "answers count, and the intervals allow for it.",
            file=repeats[0].file,
            line=repeats[0].line,
            count=len(repeats),
        )


def _read_mushra(
    exports: Sequence[Export], choices: Choices, pairs: PairChoices, report: Report, layouts: list[Layout]
) -> list[AnswerRow]:
    table = exports[0].table
    roles = {*choices.columns.values(), *exports[0].roles, *map(usual_role, table.header)}
    if pairs.system_a or pairs.system_b or "system" not in roles:
        raise no_sides(table)
    rows, found = parse_exports(exports, choices, report, required=("system", "item"))
    layouts += found
    report.raise_errors()
    scores = [row.score for row in rows if not isinstance(row.score, str)]
    if rows and (len(scores) < len(rows) or (max(scores) <= HIGHEST_PLAIN_RATING and not pairs.scale)):
        raise InputError(
            "This table has neither two columns of systems (--system-a-column, --system-b-column) nor MUSHRA's scores "
            "from 0 to 100. For plain ratings, use “humdial agreement”.",
            file=table.place,
        )
    check_scores(rows, SCALES[MUSHRA], report)
    rows = drop_repeats(unify_spellings(rows, report, exact_systems=choices.exact_names), report)
    for name in sorted({*filter(None, [pairs.reference, *pairs.anchors])} - {row.system for row in rows}):
        report.error("No system is called “%(name)s”.", file=table.place, name=name[:200])
    controls = {system: pairs.control_of(system) for system in {row.system for row in rows}}
    return [
        AnswerRow(
            *(MUSHRA, row.rater, row.unit, row.system, "", float(row.score), row.language, row.dimension),
            is_judge=row.kind == "judge",
            control=controls[row.system],
        )
        for row in rows
    ]


def _read_own(table: Table, report: Report) -> Iterator[AnswerRow]:
    """The sheet Comparisons of `humdial export`, which also lists answers that do not count."""
    left_out = 0
    for row in table.rows:
        cells = dict(zip(table.header, row.cells, strict=False))
        if cells["assignment"] not in ("real", "judge") or cells["excluded"]:
            left_out += 1
            continue
        method, systems = cells["method"], (cells["system_a"], cells["system_b"])
        value = SIDE_VALUES.get(cells["choice"]) if method == PREFERENCE else parse_score(cells["score"])
        lowest, highest = SCALES.get(method, (1, 0))
        if value is None or not lowest <= value <= highest or systems[0] == systems[1]:
            report.error("This line is not an answer as an export writes it.", file=table.place, line=row.line)
            continue
        place = (cells["language"], cells["dimension"], cells["study"])
        unit, is_judge = (cells["task"], cells["item"]), cells["assignment"] == "judge"
        yield AnswerRow(method, cells["rater"], unit, *systems, value, *place, is_judge, cells.get("control", ""))
    if left_out:
        report.warning(
            "Ratings that are superseded, excluded, practice or checks were left out: %(count)s.",
            file=table.place,
            count=left_out,
        )
