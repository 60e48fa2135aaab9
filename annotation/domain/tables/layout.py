"""Work out where a table's raters, items and scores are: by the user's choices, its tool, or else its headings."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from annotation.domain.tables import names
from annotation.domain.tables.cells import counts_rows, decides
from annotation.domain.tables.choices import ROLES, SCORE, Choices
from annotation.domain.tables.questions import choose_questions, find_candidates
from annotation.domain.tables.tools import own
from annotation.domain.tables.tools.export import Export, column
from challenge.common.problems import InputError, Message, Problem, Report
from challenge.common.tables.headers import normalise, without_note
from challenge.common.tables.reader import Table

VOCABULARIES = (names.COLUMNS, names.FALLBACK_COLUMNS, names.FILE_COLUMNS)
SIDES = ("system_a", "system_b")  # the roles that only a table of pairs has


@dataclass(frozen=True)
class ScoreColumn:
    """A column of scores. Its heading may name their dimension or their rater."""

    index: int
    dimension: str = ""
    rater: str = ""


@dataclass
class Layout:
    """Which column was taken for what. One that is not `complete` holds what was found before the table was refused."""

    export: Export
    roles: dict[str, int] = field(default_factory=dict)
    score_columns: list[ScoreColumn] = field(default_factory=list)
    complete: bool = False

    @property
    def table(self) -> Table:
        return self.export.table

    @property
    def unused(self) -> list[int]:
        used = {*self.roles.values(), *(each.index for each in self.score_columns)}
        return [index for index, heading in enumerate(self.table.header) if heading and index not in used]

    @property
    def summary(self) -> Message:
        header = self.table.header
        taken = [f"{role} = {header[self.roles[role]]}" for role in (*ROLES, *SIDES) if role in self.roles]
        taken.append(f"{SCORE} = " + " + ".join(header[each.index] for each in self.score_columns))
        place = f"{self.table.place} ({self.export.tool})" if self.export.tool else self.table.place
        message = Message("Columns of %(file)s: %(taken)s.", file=place, taken=", ".join(taken)[:1000])
        if unused := ", ".join(header[index] for index in self.unused):
            shown = unused if len(unused) <= 500 else unused[:500] + "…"
            return Message("%(taken)s Not used: %(unused)s.", taken=message, unused=shown)
        return message

    def as_json(self) -> dict[str, Any]:
        header = self.table.header
        return {
            "file": self.table.place,
            "tool": self.export.tool or None,
            **{role: header[self.roles[role]] if role in self.roles else None for role in ROLES},
            **{role: header[self.roles[role]] for role in SIDES if role in self.roles},
            "scores": [header[each.index] for each in self.score_columns],
            "unused": [header[index] for index in self.unused],
        }


def looks_like_header(cells: list[str]) -> bool:
    roles = set(map(usual_role, cells)) - {None}
    return "item" in roles and (len(roles) > 1 or any(names.NUMBERED_RATER.fullmatch(cell) for cell in cells))


def find_layout(export: Export, choices: Choices, report: Report, required: Sequence[str] = ()) -> Layout:
    """Finds a row for each score, or a column for each dimension or rater. Errors go to the report."""
    layout = Layout(export)
    with report.catching():
        _LayoutFinder(layout, choices, report).find(required)
        layout.complete = True
    return layout


def missing_column(table: Table, role: str) -> InputError:
    return InputError(
        "No column is headed “%(role)s”, or with a usual name for it. The headings found are: %(headings)s. Say which "
        "column is which (--rater-column, --system-column, --item-column, --score-column, --language-column, "
        "--dimension-column, --kind-column), or that one is not to be used (--ignore-column).",
        file=table.place,
        line=table.header_line,
        role=role,
        headings=", ".join(filter(None, table.header))[:300],
    )


class _LayoutFinder:
    def __init__(self, layout: Layout, choices: Choices, report: Report) -> None:
        self.layout, self.choices, self.report = layout, choices, report
        self.export, self.table, self.roles = layout.export, layout.table, layout.roles
        self.chosen = {} if self.export.tool == own.TOOL else choices.uses_in(self.table.header)
        self.row_numbers: list[int] = []

    def find(self, required: Sequence[str]) -> None:
        for role in ROLES:
            if indices := [index for index, use in self.chosen.items() if use == role]:
                if len(indices) > 1:
                    raise self._two_columns(role, *indices[:2])
                self.roles[role] = indices[0]
        for role, index in self.export.roles.items():
            if index not in self.chosen:
                self.roles.setdefault(role, index)
        for index in self._free():
            if names.COLUMNS.find(self.table.header[index]) == "kind" and self.export.tool:
                self.roles.setdefault("kind", index)
        headed_score = None if self.export.tool else self._read_headings()
        self._find_scores(headed_score)
        self._check_item("item" in required)
        if "rater" not in self.roles and not any(each.rater for each in self.layout.score_columns):
            raise missing_column(self.table, "rater")
        if not self.layout.score_columns:
            raise missing_column(self.table, SCORE)
        for role in required:
            if role not in self.roles:
                raise missing_column(self.table, role)
        self._refuse_repeated_headings()

    def _read_headings(self) -> int | None:
        """Gives roles to columns with usual headings, and returns the one that is headed as the score."""
        score = None
        is_score_settled = any(use.startswith(SCORE) for use in self.chosen.values())
        for vocabulary in VOCABULARIES:
            claims: dict[str, list[int]] = {}
            for index in self._free():
                if (role := vocabulary.find(self.table.header[index])) and role not in self.roles:
                    claims.setdefault(role, []).append(index)
            scores, items = claims.pop(SCORE, []), claims.pop("item", [])
            if "kind" in claims and vocabulary is not names.COLUMNS:  # A `type` may be about something else.
                claims["kind"] = [i for i in claims["kind"] if any(map(names.KINDS.find, self._cells(i)[:1000]))]
            self.roles |= {role: self._choose(role, indices) for role, indices in claims.items() if indices}
            if vocabulary is not names.COLUMNS:
                self.row_numbers += [index for index in items if self._numbers_rows(index)]
            if items := [index for index in items if index not in self.row_numbers]:
                self.roles["item"] = self._choose("item", items)
            # "Score (naturalness)" and "Score (empathy)" are one column per dimension.
            if scores and not is_score_settled and (len(scores) == 1 or "dimension" in self.roles):
                score = self._choose(SCORE, scores)
            is_score_settled = is_score_settled or bool(scores)
        return score

    def _free(self) -> list[int]:
        return [index for index in self.layout.unused if index not in self.chosen]

    def _cells(self, index: int) -> list[str]:
        return column(self.table, index)

    def _numbers_rows(self, index: int) -> bool:
        """Whether the column only numbers the rows. With several raters or systems, a real item would repeat."""
        who = [self._cells(self.roles[role]) for role in ("rater", "system") if role in self.roles]
        cells = [cell for cell in self._cells(index) if cell]
        if "rater" not in self.roles or len(set(zip(*who, strict=True))) < 2 or len(set(cells)) < len(cells):
            return False
        others = [self._cells(each) for each in self._free() if usual_role(self.table.header[each]) == "item"]
        is_id = normalise(self.table.header[index]) in ("id", "编号")
        return counts_rows(cells) or (is_id and any(len(set(other)) < len(other) for other in others))

    def _choose(self, role: str, indices: list[int]) -> int:
        """Takes the first column for the role. Others must say the same, as `rater_id` and `rater_name` do."""
        first, *others = indices
        for other in others:
            ours, theirs = self._cells(first), self._cells(other)
            if role == SCORE or not (decides(ours, theirs) and decides(theirs, ours)):
                raise self._two_columns(role, first, other)
        return first

    def _two_columns(self, role: str, first: int, second: int) -> InputError:
        return InputError(
            "Both “%(first)s” and “%(second)s” could be the column “%(role)s”. Choose one (--%(role)s-column).",
            file=self.table.place,
            line=self.table.header_line,
            first=self.table.header[first],
            second=self.table.header[second],
            role=role,
        )

    def _find_scores(self, headed_score: int | None) -> None:
        header, export = self.table.header, self.export
        given = {index: use.partition(":")[2] for index, use in self.chosen.items() if use.startswith(SCORE)}
        known = [index for index in export.scores if index not in self.chosen]
        indices = list(given or known or self._guess_scores(headed_score))
        named = {index: given.get(index) or self._dimension_of(index, len(indices) == 1) for index in indices}
        if "rater" not in self.roles and len(named) > 1:
            self.layout.score_columns = [ScoreColumn(i, given.get(i, ""), rater=header[i]) for i in named]
        elif "dimension" in self.roles and len(named) == 1:
            self.layout.score_columns = [ScoreColumn(index, given.get(index, "")) for index in named]
        elif "dimension" in self.roles and named and not all(given.get(index) for index in named):
            raise self._two_columns(SCORE, *list(named)[:2])
        else:
            self.layout.score_columns = [ScoreColumn(index, name) for index, name in named.items()]

    def _guess_scores(self, headed_score: int | None) -> list[int]:
        header, free = self.table.header, [index for index in self._free() if index != headed_score]
        if self.export.tool:
            columns = {index: name for index, name in self.export.answers.items() if index in free}
        else:
            columns = {index: header[index] for index in free if usual_role(header[index]) in (None, SCORE)}
        candidates = find_candidates(self.export, columns, self.choices)
        doubts: dict[int, Message] = {}
        if headed_score is not None:
            taken = [headed_score]
        elif ("rater" not in self.roles and "dimension" not in self.roles) or self._has_numbered_raters(free):
            taken = [index for index in free if names.NUMBERED_RATER.fullmatch(header[index])]
        else:
            questions, doubts = choose_questions(self.export, candidates, self.roles, self.choices)
            taken = [each.index for each in questions]
        for index in (each.index for each in candidates if each.index not in taken):
            self.report.warning(
                "The column “%(column)s” was not read as scores, since %(doubt)s. If it holds some, name each column "
                "that does (--score-column).",
                file=self.table.place,
                column=header[index],
                doubt=doubts.get(index) or Message("another column is likelier"),
            )
        return taken

    def _has_numbered_raters(self, free: list[int]) -> bool:
        return "rater" not in self.roles and any(names.NUMBERED_RATER.fullmatch(self.table.header[i]) for i in free)

    def _dimension_of(self, index: int, is_alone: bool) -> str:
        """`Naturalness (1-5)` and `Score (naturalness)` both name naturalness. A lone `Score` names nothing."""
        if index in self.export.scores:
            return self.export.scores[index]
        heading = self.export.answers.get(index) or self.table.header[index]
        name = without_note(heading)
        if usual_role(name) != SCORE:
            return name
        if is_alone:
            return ""
        return unicodedata.normalize("NFKC", heading).replace(name, "", 1).strip(" ()[]【】") or name

    def _check_item(self, is_required: bool) -> None:
        """Refuses a table with no item column if one is required, or if an unused column could be the item."""
        header, place = self.table.header, self.table.place
        is_refused = "item" not in self.roles and (is_required or any(map(self._could_be_item, self._free())))
        if self.row_numbers:
            message = Message(
                "The column “%(column)s” differs on every row, so it was taken for a row number and not for the item. "
                "To name the item's column yourself, use --item-column.",
                column=header[self.row_numbers[0]],
            )
            self.report.add([Problem("error" if is_refused else "warning", message, place)])
        if is_refused:
            raise missing_column(self.table, "item")

    def _could_be_item(self, index: int) -> bool:
        heading, cells = self.table.header[index], self._cells(index)
        if names.OTHER_COLUMNS.find(heading) or index in self.row_numbers or counts_rows(cells) or not all(cells):
            return False
        return "rater" not in self.roles or not decides(self._cells(self.roles["rater"]), cells)

    def _refuse_repeated_headings(self) -> None:
        seen = set()
        for each in self.layout.score_columns:
            if (name := normalise(each.dimension + each.rater)) in seen:
                raise InputError(
                    "Two columns are headed “%(column)s”.",
                    file=self.table.place,
                    line=self.table.header_line,
                    column=each.dimension or self.table.header[each.index],
                )
            seen.add(name)


def usual_role(heading: str) -> str | None:
    return next(filter(None, (vocabulary.find(heading) for vocabulary in VOCABULARIES)), None)
