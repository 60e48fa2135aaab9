"""A ZIP of what a paper about a challenge needs: its tables as LaTeX, and its plots as SVG."""

import re
import zipfile
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from typing import IO

from django.utils.text import slugify
from django.utils.translation import gettext as _

from challenge.ui.charts import Intervals, Lines, Row
from challenge.ui.charts.svg import to_svg
from challenge.ui.tags.text import language_title, say
from scoring.aggregators.results import FINAL, OVERALL, Column, Figure, Results, Table
from scoring.domain.exports.method import status_caveats
from scoring.domain.exports.record import Record
from scoring.domain.exports.text_tables import (
    UNFINISHED,
    TextTable,
    cell_text,
    column_heading,
    latex_tables,
    ranking_cells,
    table_notes,
    team_label,
    to_latex,
)
from scoring.domain.leaderboard.plots import interval_plot, step_plot

COLUMNS_IN_A_TABLE = 14  # More would be shrunk until nobody could read them.
PREAMBLE = r"""% Compile it with xelatex, or \input the tables that you want into your own paper.
\documentclass{article}
\usepackage[a4paper,margin=2cm]{geometry}
\usepackage{fontspec,booktabs,adjustbox}
"""
CHINESE = r"""\setmainfont{Noto Serif CJK SC} % or any other font that has these characters
\XeTeXlinebreaklocale "zh"
\XeTeXlinebreakskip 0pt plus 1pt
"""
NOT_LATIN = re.compile(r"[^\x00-\u024f\u2010-\u2027]")


def write_paper(record: Record, target: IO[bytes]) -> None:
    tables = _named("tables", "tex", _tables(record))
    font = CHINESE if any(map(NOT_LATIN.search, tables.values())) else ""
    inputs = "".join(f"\\input{{{name}}}\\clearpage\n" for name in tables)
    document = f"{PREAMBLE}{font}\\begin{{document}}\n{inputs}\\end{{document}}\n"
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in {"tables.tex": document, **tables, **_named("plots", "svg", _plots(record))}.items():
            archive.writestr(name, text)


def _named(folder: str, ending: str, files: Iterator[tuple[str, str]]) -> dict[str, str]:
    """Keys come from the protocol, so they are made safe for a path and for LaTeX, and kept apart."""
    named: dict[str, str] = {}
    for key, text in files:
        name = slugify(re.sub(r"[\W_]+", "-", key)) or "other"
        while f"{folder}/{name}.{ending}" in named:
            name += "-2"
        named[f"{folder}/{name}.{ending}"] = text
    return named


def _tables(record: Record) -> Iterator[tuple[str, str]]:
    results = record.results
    origin = status_caveats(Results([], [], []), record.snapshot)
    yield "data", latex_tables(record, [_data_table(record)], origin)
    yield "results", to_latex(record)
    figures = {standing.team: standing.figures for standing in results.standings}
    dimensions = Table("dimensions", _("Every dimension"), _parts_first(results.columns), figures)
    scopes = [OVERALL, *results.languages] if len(results.languages) > 1 else [OVERALL]
    for table in [dimensions, *results.tables]:
        for scope in scopes:
            if found := list(_figure_tables(record, table, scope, ranked=table is dimensions and scope == OVERALL)):
                key = table.key if scope == OVERALL else f"{table.key}-{scope}"
                yield key, latex_tables(record, found, table_notes(record))


def _data_table(record: Record) -> TextTable:
    """The items that teams are scored on, by task and language."""
    languages, snapshot = record.results.languages, record.snapshot
    counts = Counter((item.task, item.language) for item in snapshot.items)
    left_out = Counter(name.split("/")[1] for name in snapshot.left_out)
    lines, totals = [], [0] * (len(languages) + 1 + bool(left_out))
    for task in record.protocol.tasks:
        scored = [counts[task.key, code] for code in languages]
        row = [*scored, sum(scored), *[left_out[task.key]] * bool(left_out)]
        totals = [total + count for total, count in zip(totals, row, strict=True)]
        if any(row):
            lines.append([say(task.title), *map(str, row)])
    header = [_("Task"), *map(language_title, languages), _("Total"), *[_("Left out")] * bool(left_out)]
    title = _("%(challenge)s: the items that are scored") % {"challenge": record.name}
    return TextTable(title, header, lines, footer=[_("Total"), *map(str, totals)])


def _parts_first(columns: Sequence[Column]) -> list[Column]:
    """Each column after its parts, and under one heading with them."""
    ordered = []
    for column in columns:
        if column.key != FINAL and not column.part_of:
            parts = [part for part in columns if part.part_of == column.key]
            if parts:
                ordered += [replace(part, group=column.title) for part in parts]
                ordered.append(replace(column, group=column.title, title=_("Overall")))
            else:
                ordered.append(column)
    placed = {column.key for column in ordered} | {FINAL}
    return [*ordered, *(column for column in columns if column.key not in placed)]


def _figure_tables(record: Record, table: Table, scope: str, *, ranked: bool) -> Iterator[TextTable]:
    results = record.results
    figures: Mapping[str, Mapping[str, Figure]] = {team: own.get(scope, {}) for team, own in table.figures.items()}
    columns = [column for column in table.columns if any(column.key in own for own in figures.values())]
    title = f"{record.name}: {say(table.title)}" + ("" if scope == OVERALL else f" ({language_title(scope)})")
    last = [column_heading(results.columns[0]), _("95% interval"), _("Rank")] if ranked and results.has_final else []
    for start in range(0, len(columns), COLUMNS_IN_A_TABLE):
        shown = columns[start : start + COLUMNS_IN_A_TABLE]
        rows = [
            [
                team_label(standing),
                *(cell_text(figures[standing.team].get(column.key, Figure(None)), column) for column in shown),
                *(ranking_cells(results, standing) if last else []),
            ]
            for standing in results.standings
            if standing.team in figures
        ]
        names = ["", *(say(column.group) for column in shown), *[""] * len(last)]
        groups = [(name, len(list(run))) for name, run in groupby(names)] if any(names) else []
        yield TextTable(title, [_("Team"), *map(column_heading, shown), *last], rows, groups)


def _plots(record: Record) -> Iterator[tuple[str, str]]:
    results = record.results
    notes = [*table_notes(record), *filter(None, [record.signature])]
    for column in results.columns:
        if column.headline and (plot := interval_plot(results, column)):
            yield column.key, to_svg(_marked_rows(plot, results, column), notes)
    for table in results.tables:
        if lines := step_plot(table, results):
            yield table.key, to_svg(_marked_lines(lines, results, table), notes)


def _marked_rows(plot: Intervals, results: Results, column: Column) -> Intervals:
    """Every team has a row, which says what the tables say of it."""
    places = {row.label: place for place, row in enumerate(plot.rows)}
    rows = []
    for standing in sorted(results.standings, key=lambda each: places.get(each.team, len(places))):
        label = team_label(standing)
        if standing.team not in places or (column.key == FINAL and standing.final is None):
            rows.append(Row(label, None, note=_("Withheld") if column.key == FINAL and standing.withheld else ""))
        else:
            unfinished = standing.provisional if column.key == FINAL else standing.figure(column.key).outstanding
            rows.append(replace(plot.rows[places[standing.team]], label=label, note=UNFINISHED if unfinished else ""))
    return replace(plot, rows=rows)


def _marked_lines(plot: Lines, results: Results, table: Table) -> Lines:
    series = []
    for line, standing in zip(plot.series, results.standings, strict=True):
        unfinished = any(results.figure(standing.team, column.key).outstanding for column in table.columns)
        series.append(replace(line, label=team_label(standing) + f" {UNFINISHED}" * unfinished))
    return replace(plot, series=series)
