"""The results table for a paper (LaTeX) or a web page (Markdown)."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from django.utils.translation import gettext as _

from challenge.models import Team
from challenge.ui.tags.text import say
from scoring.aggregators.results import FINAL, Column, Results, Standing
from scoring.domain.exports.method import caveats
from scoring.domain.exports.record import Record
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
    "–": "--",
    "↑": r"$\uparrow$",
    "↓": r"$\downarrow$",
    **{character: f"\\{character}" for character in "&%$#_{}"},
}
ARROWS = {"higher": " ↑", "lower": " ↓", "neither": ""}


@dataclass(frozen=True)
class TextTable:
    """The first column is the team."""

    title: str
    header: list[str]
    rows: list[list[str]]


def to_markdown(record: Record) -> str:
    blocks = []
    for table in _tables(record):
        rule = "| :-- |" + " --: |" * (len(table.header) - 1)
        header, *rows = ("| " + " | ".join(map(_markdown, row)) + " |" for row in [table.header, *table.rows])
        blocks += [f"## {_markdown(table.title)}", "\n".join([header, rule, *rows])]
    blocks += map(_markdown, [*caveats(record), *map(say, describe_ranking(record.results))])
    if record.signature:
        blocks.append(f"`{record.signature}`")
    return "\n\n".join(blocks) + "\n"


def to_latex(record: Record) -> str:
    lines = [r"% Needs \usepackage{booktabs,adjustbox}. Chinese text needs XeLaTeX and \usepackage{xeCJK}."]
    if record.signature:
        lines.append(f"% {record.signature}")
    for table in _tables(record):
        header, *rows = ("    " + " & ".join(map(_latex, row)) + r" \\" for row in [table.header, *table.rows])
        caption = _latex(" ".join([f"{table.title}.", *caveats(record)]))
        lines += [
            r"\begin{table*}",
            r"  \centering\small",
            rf"  \caption{{{caption}}}",
            r"  \begin{adjustbox}{max width=\linewidth}",
        ]
        lines += [rf"  \begin{{tabular}}{{l{'r' * (len(table.header) - 1)}}}", r"    \toprule", header, r"    \midrule"]
        lines += [*rows, r"    \bottomrule", r"  \end{tabular}", r"  \end{adjustbox}", r"\end{table*}", ""]
    return "\n".join(lines)


def _tables(record: Record) -> Iterator[TextTable]:
    """One table, or one for each group of columns where no final joins them."""
    results = record.results
    groups: dict[str, list[Column]] = {}
    for column in results.columns:
        if column.headline:
            groups.setdefault("" if results.has_final else say(column.group), []).append(column)
    for group, columns in groups.items():
        header = [_("Team"), *map(_heading, columns)]
        if results.has_final:
            header[2:2] = [_("95% interval"), _("Rank")]
        rows = [_row(results, standing, columns) for standing in results.standings]
        yield TextTable(f"{record.name}: {group}" if group else record.name, header, rows)


def _heading(column: Column) -> str:
    return say(column.title) + (f" ({column.unit})" if column.unit else "") + ARROWS[column.better]


def _row(results: Results, standing: Standing, columns: list[Column]) -> list[str]:
    status = "" if standing.status == Team.Status.RANKED else f" ({Team.Status(standing.status).label})"
    cells = [standing.team + status]
    for column in columns:
        cells.append(format_value(standing.final if column.key == FINAL else standing.figure(column.key).value, column))
    if results.has_final:
        final, column = standing.figure(FINAL), results.columns[0]
        ends = f"[{format_value(final.low, column)}, {format_value(final.high, column)}]"
        cells[2:2] = [NO_VALUE if final.low is None else ends, str(standing.rank or NO_VALUE)]
    return cells


def _markdown(text: str) -> str:
    return re.sub(r"([\\`*_<>|&#~$]|(?<=\])[(\[:])", r"\\\1", " ".join(text.split()))


def _latex(text: str) -> str:
    return "".join(LATEX_NAMES.get(character, character) for character in " ".join(text.split()))
