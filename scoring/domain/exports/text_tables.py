"""The results table for a paper (LaTeX) or a web page (Markdown)."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from django.utils.translation import gettext as _

from challenge.models import Team
from challenge.ui.tags.text import say
from scoring.aggregators.base import note_departures
from scoring.aggregators.results import FINAL, Column, Figure, Results, Standing
from scoring.domain.exports.method import caveats
from scoring.domain.exports.record import Record
from scoring.domain.leaderboard.grids import COLUMNS_THAT_FIT
from scoring.domain.result_formats import NO_VALUE, format_value
from scoring.domain.uncertainty import describe_ranking

LATEX_NAMES = {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",  # after a row's \\, a bracket or a star would be read as its argument
    "*": "{*}",
    "`": r"\textasciigrave{}",
    '"': r"\symbol{34}",
    "–": "--",
    "†": r"\dag{}",
    "↑": r"$\uparrow$",
    "↓": r"$\downarrow$",
    **{character: f"\\{character}" for character in "&%$#_{}"},
}
UNFINISHED = "†"
ARROWS = {"higher": " ↑", "lower": " ↓", "neither": ""}


@dataclass(frozen=True)
class TextTable:
    """The first column names the row, and the others hold figures."""

    title: str
    header: list[str]
    rows: list[list[str]]
    groups: Sequence[tuple[str, int]] = ()  # headings above the header, with the columns that each spans; LaTeX only
    footer: Sequence[str] = ()  # LaTeX only


def to_markdown(record: Record) -> str:
    blocks = []
    for table in _tables(record):
        rule = "| :-- |" + " --: |" * (len(table.header) - 1)
        header, *rows = ("| " + " | ".join(map(_markdown, row)) + " |" for row in [table.header, *table.rows])
        blocks += [f"## {_markdown(table.title)}", "\n".join([header, rule, *rows])]
    blocks += map(_markdown, [*table_notes(record), *map(say, describe_ranking(record.results))])
    if record.signature:
        blocks.append(f"`{record.signature}`")
    return "\n\n".join(blocks) + "\n"


def to_latex(record: Record) -> str:
    return latex_tables(record, _tables(record), table_notes(record))


def latex_tables(record: Record, tables: Iterable[TextTable], notes: Sequence[str]) -> str:
    """Every caption carries the `notes`, as any one table may be copied alone."""
    lines = [r"% Needs \usepackage{booktabs,adjustbox}. Chinese text needs XeLaTeX and \usepackage{xeCJK}."]
    if record.signature:
        lines.append(f"% {record.signature}")
    for table in tables:
        caption = _latex(" ".join([f"{table.title}.", *notes]))
        body = [r"\toprule", *_latex_groups(table.groups), _latex_header(table.header), r"\midrule"]
        body += map(_latex_row, table.rows)
        if table.footer:
            body += [r"\midrule", _latex_row(table.footer)]
        lines += [
            r"\begin{table*}",
            r"  \centering\small",
            rf"  \caption{{{caption}}}",
            r"  \begin{adjustbox}{max width=\linewidth}",
            rf"  \begin{{tabular}}{{l{'r' * (len(table.header) - 1)}}}",
            *(f"    {line}" for line in [*body, r"\bottomrule"]),
        ]
        lines += [r"  \end{tabular}", r"  \end{adjustbox}", r"\end{table*}", ""]
    return "\n".join(lines)


def _latex_row(cells: Sequence[str]) -> str:
    return " & ".join(map(_latex, cells)) + r" \\"


def _latex_header(cells: Sequence[str]) -> str:
    """A table is shrunk to fit, so in one of many columns each heading takes several lines."""
    if len(cells) <= COLUMNS_THAT_FIT:
        return _latex_row(cells)
    stacks = (r"\\".join(map(_latex, re.split(r" (?=[\w(]{2})", cell))) for cell in cells[1:])
    return " & ".join([_latex(cells[0]), *(rf"\shortstack[r]{{{stack}}}" for stack in stacks)]) + r" \\"


def _latex_groups(groups: Sequence[tuple[str, int]]) -> list[str]:
    cells, rules, first = [], [], 1
    for title, span in groups:
        cells.append(rf"\multicolumn{{{span}}}{{c}}{{{_latex(title)}}}")
        if title:
            rules.append(rf"\cmidrule(lr){{{first}-{first + span - 1}}}")
        first += span
    return [" & ".join(cells) + r" \\", " ".join(rules)] if groups else []


def _tables(record: Record) -> Iterator[TextTable]:
    """One table, or one for each group of columns where no final joins them."""
    results = record.results
    groups: dict[str, list[Column]] = {}
    for column in results.columns:
        if column.headline:
            groups.setdefault("" if results.has_final else say(column.group), []).append(column)
    for group, columns in groups.items():
        header = [_("Team"), *map(column_heading, columns)]
        if results.has_final:
            header[2:2] = [_("95% interval"), _("Rank")]
        rows = [_row(results, standing, columns) for standing in results.standings]
        yield TextTable(f"{record.name}: {group}" if group else record.name, header, rows)


def column_heading(column: Column) -> str:
    return say(column.title) + (f" ({column.unit})" if column.unit else "") + ARROWS[column.better]


def team_label(standing: Standing) -> str:
    status = "" if standing.status == Team.Status.RANKED else f" ({Team.Status(standing.status).label})"
    return standing.team + status


def cell_text(figure: Figure, column: Column) -> str:
    return format_value(figure.value, column) + (UNFINISHED if figure.outstanding else "")


def ranking_cells(results: Results, standing: Standing) -> list[str]:
    """The final, its interval and the rank."""
    final, column = standing.figure(FINAL), results.columns[0]
    if standing.final is None:
        return [_("Withheld") if standing.withheld else NO_VALUE, NO_VALUE, NO_VALUE]
    value = format_value(standing.final, column) + (UNFINISHED if standing.provisional else "")
    ends = f"[{format_value(final.low, column)}, {format_value(final.high, column)}]"
    return [value, NO_VALUE if final.low is None else ends, str(standing.rank or NO_VALUE)]


def table_notes(record: Record) -> list[str]:
    """What must stand with any table of teams: the warnings, who is missing from it, and what its mark means."""
    departures = note_departures(Results([], [], []), record.snapshot).notes
    mark = [] if record.results.complete else [f"{UNFINISHED} " + _("Some items behind this figure are unscored.")]
    return [*caveats(record), *(say(note.message) for note in departures), *mark]


def _row(results: Results, standing: Standing, columns: list[Column]) -> list[str]:
    cells = [cell_text(standing.figure(column.key), column) for column in columns if column.key != FINAL]
    return [team_label(standing), *(ranking_cells(results, standing) if results.has_final else []), *cells]


def _markdown(text: str) -> str:
    return re.sub(r"([\\`*_<>|&#~$]|(?<=\])[(\[:])", r"\\\1", " ".join(text.split()))


def _latex(text: str) -> str:
    # TeX would join "--" into a dash, and two apostrophes or commas into a quotation mark.
    pieces = re.split(r"(?<=([-',]))(?=\1)", " ".join(text.split()))[::2]
    return "{}".join("".join(LATEX_NAMES.get(character, character) for character in piece) for piece in pieces)
