"""Work out from a table's header where its raters, items and scores are."""

import re
import unicodedata
from dataclasses import dataclass

from annotation.ratingtables import names
from challenge.problems import InputError, Report
from challenge.tables.headers import normalise, without_note
from challenge.tables.reading import Table, parse_number

# "4分", "4 - nearly human", "4 (good)" and "4/5" all mean 4. "4-5" and "3 or 4" do not.
LABELLED_SCORE = re.compile(r"(\d+(?:\.\d+)?)(?:\s*分|\s*/\s*(?:5|7|10|100)|\s*[-–:=(]\s*[^\W\d]\D*)")


@dataclass(frozen=True)
class ScoreColumn:
    """A column of scores. Its heading may name their dimension or their rater."""

    index: int
    dimension: str = ""
    rater: str = ""


@dataclass(frozen=True)
class Layout:
    roles: dict[str, int]
    score_columns: list[ScoreColumn]


def looks_like_header(cells: list[str]) -> bool:
    roles = {names.COLUMNS.find(cell) or names.FALLBACK_COLUMNS.find(cell) for cell in cells} - {None}
    return "item" in roles and (len(roles) > 1 or any(names.NUMBERED_RATER.fullmatch(cell) for cell in cells))


def parse_score(text: str) -> float | None:
    labelled = LABELLED_SCORE.fullmatch(unicodedata.normalize("NFKC", text))
    return parse_number(labelled[1] if labelled else text)


def is_blank(text: str) -> bool:
    return text.casefold() in names.NO_SCORE


def find_layout(table: Table, report: Report) -> Layout:
    """One row per score, one column per dimension, or one column per rater."""
    roles = _assign_roles(table)
    if "item" not in roles:
        raise missing_column(table, "item")
    spare = [index for index, heading in enumerate(table.header) if index not in roles.values() and _may_score(heading)]
    numeric = [index for index in spare if _holds_numbers(table, index)]

    if "rater" not in roles:
        numbered = [index for index in numeric if names.NUMBERED_RATER.fullmatch(table.header[index])]
        by_rater = numbered or (numeric if "dimension" in roles else [])
        if "score" in roles or len(by_rater) < 2:
            raise missing_column(table, "rater")
        columns = [ScoreColumn(index, rater=table.header[index]) for index in by_rater]
    elif "score" in roles:
        columns = [ScoreColumn(roles["score"])]
    elif numeric and "dimension" not in roles:
        columns = [ScoreColumn(index, dimension=_dimension_name(table.header[index])) for index in numeric]
    else:
        raise missing_column(table, "score")

    _refuse_repeated_headings(table, columns)
    scored = {column.index for column in columns}
    for index in spare:
        if index not in scored and any(row.cells[index] for row in table.rows):
            report.warning(
                "The column “%(column)s” was not read as scores.", file=table.place, column=table.header[index]
            )
    return Layout(roles, columns)


def missing_column(table: Table, role: str) -> InputError:
    return InputError(
        "No column is headed “%(role)s”, or with a usual name for it. The headings found are: %(headings)s. "
        "The usual ones are rater, system, item, language, dimension and score.",
        file=table.place,
        line=table.header_line,
        role=role,
        headings=", ".join(filter(None, table.header))[:300],
    )


def _assign_roles(table: Table) -> dict[str, int]:
    roles: dict[str, int] = {}
    for vocabulary in (names.COLUMNS, names.FALLBACK_COLUMNS):
        claims: dict[str, list[int]] = {}
        for index, heading in enumerate(table.header):
            if (role := vocabulary.find(heading)) and role not in roles and index not in roles.values():
                claims.setdefault(role, []).append(index)
        if len(claims.get("score", [])) > 1 and "dimension" not in claims | roles:
            del claims["score"]  # "Score (naturalness)" and "Score (empathy)" are one column per dimension.
        roles |= {role: _choose_column(table, role, indices) for role, indices in claims.items()}
    if "kind" in roles and not _is_kind_column(table, roles["kind"]):
        del roles["kind"]
    return roles


def _choose_column(table: Table, role: str, indices: list[int]) -> int:
    """`rater_id` and `rater_name` may stand side by side, as long as they tell the same people apart."""
    first, *others = indices
    for other in others:
        pairs = {(row.cells[first], row.cells[other]) for row in table.rows}
        one_to_one = len(pairs) == len(dict(pairs)) == len({second for _, second in pairs})
        if role == "score" or not one_to_one:
            raise InputError(
                "Both “%(first)s” and “%(second)s” could be the column “%(role)s”. Rename or remove one.",
                file=table.place,
                line=table.header_line,
                first=table.header[first],
                second=table.header[other],
                role=role,
            )
    return first


def _is_kind_column(table: Table, index: int) -> bool:
    """A column headed `type` or `source` may be about something else."""
    heading = table.header[index]
    return bool(names.COLUMNS.find(heading)) or any(names.KINDS.find(row.cells[index]) for row in table.rows[:1000])


def _may_score(heading: str) -> bool:
    if names.UNNAMED_COLUMN.fullmatch(heading) or names.OTHER_COLUMNS.find(heading):
        return False
    return (names.COLUMNS.find(heading) or names.FALLBACK_COLUMNS.find(heading)) in (None, "score")


def _dimension_name(heading: str) -> str:
    """`Naturalness (1-5)` and `Score (naturalness)` both name naturalness."""
    name = without_note(heading)
    if names.COLUMNS.find(name) == "score":
        return unicodedata.normalize("NFKC", heading).replace(name, "", 1).strip(" ()[]【】") or name
    return name


def _holds_numbers(table: Table, index: int) -> bool:
    filled = [row.cells[index] for row in table.rows if not is_blank(row.cells[index])][:1000]
    return bool(filled) and 2 * sum(parse_score(cell) is not None for cell in filled) >= len(filled)


def _refuse_repeated_headings(table: Table, columns: list[ScoreColumn]) -> None:
    seen = set()
    for column in columns:
        if (name := normalise(column.dimension + column.rater)) in seen:
            heading = table.header[column.index]
            raise InputError(
                "Two columns are headed “%(column)s”.", file=table.place, line=table.header_line, column=heading
            )
        seen.add(name)
