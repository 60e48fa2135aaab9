"""Read the sheets of a kit once raters have filled them in."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from annotation.domain.assignment.pool import recount_clips
from annotation.domain.exchange.scales import dimension_names, find_level
from annotation.domain.ratings import NewRating
from annotation.domain.studies import study_dimensions
from annotation.domain.tables.choices import Choices
from annotation.models import Assignment, Clip, ProblemReport, Study
from challenge.common.problems import InputError, Report
from challenge.common.tables.headers import Vocabulary, normalise
from challenge.common.tables.reader import Row, Table
from challenge.domain.versions import Versions
from challenge.models.log import name_item
from challenge.protocol import Dimension
from challenge.protocol.schema import Score

# The prefix keeps a spreadsheet from taking a code such as 12e45 for a number.
CODE_PREFIX = "clip-"
CODE = re.compile(f"{CODE_PREFIX}([0-9a-f]+)")
HEADINGS = Vocabulary({"code": ["Clip code", "片段代码"], "problem": ["Problem", "问题"]})
# Some raters answer the column Problem on every row. These are without spaces and punctuation.
NO_PROBLEM = re.compile(
    r"|(?:no|none|nope|nothing)(?:problems?|issues?|comments?)?|n|na|nan|nil|null|false|0+|ok|okay|fine|good|allgood|"
    r"(?:无|無|没有?|沒有?|暂无)(?:问题|問題|异常)?|否|不|正常|好|良好"
)
MAX_NOTE = 1000


@dataclass
class Filled:
    ratings: list[NewRating] = field(default_factory=list)
    problems: list[tuple[Assignment, str]] = field(default_factory=list)
    held_back: int = 0  # single scores


def is_kit_header(cells: list[str]) -> bool:
    return any(HEADINGS.find(cell) == "code" for cell in cells)


def is_kit_sheet(table: Table) -> bool:
    return is_kit_header(table.header) and any(CODE.fullmatch(cell) for row in table.rows for cell in row.cells)


def read_filled_sheets(
    study: Study, tables: Sequence[Table], report: Report, choices: Choices, versions: Versions
) -> Filled:
    """Rows may be sorted, and a sheet may come back half done: a row is known by its code alone."""
    if not tables:
        return Filled()
    reader = _SheetReader(study, report, choices, versions)
    for table in tables:
        reader.read(table)
    return reader.filled


def report_problems(problems: Sequence[tuple[Assignment, str]]) -> None:
    """Put raters' notes in the queue of problems. A clip that they left unrated gives up its place."""
    for assignment, note in problems:
        ProblemReport.objects.get_or_create(assignment=assignment, problem=ProblemReport.Problem.OTHER, note=note)
    unrated = Assignment.objects.filter(pk__in=[each.pk for each, _ in problems], state=Assignment.State.OPEN)
    unrated.update(state=Assignment.State.REPORTED)
    recount_clips([each.clip_id for each, _ in problems])


class _SheetReader:
    def __init__(self, study: Study, report: Report, choices: Choices, versions: Versions) -> None:
        self.report, self.choices, self.filled = report, choices, Filled()
        said = [versions.responses(versions.teams[team]) for team in versions.chosen]
        self.of_named_version = {key for responses in said for key in responses.values_list("pk", flat=True)}
        self.dimensions = {dimension.key: dimension for dimension in study_dimensions(study)}
        # Of any source: a withdrawn kit's clip may since have come to the same rater on the page, or in a table.
        handed = study.assignments.select_related("rater", "clip")
        self.assignments = {assignment.token: assignment for assignment in handed}
        self.given: dict[tuple[int, str], Score] = {}

    def read(self, table: Table) -> None:
        names = dimension_names(self.dimensions.values())
        columns = {HEADINGS.find(heading) or names.find(heading): index for index, heading in enumerate(table.header)}
        for dimension in self.dimensions.values():
            if dimension.key not in columns:
                raise InputError(
                    "The column for %(dimension)s is missing, or its heading was changed.",
                    file=table.place,
                    line=table.header_line,
                    dimension=str(dimension.title),
                )
        unfinished = []
        for row in table.rows:
            cells = {key: row.cells[i] for key, i in columns.items() if key and self._is_filled(key, row.cells[i])}
            try:
                if cells and not self._read_row(cells, table.place, row):
                    unfinished.append(row.line)
            except InputError as error:
                self.report.add(error.problems)
        if unfinished:
            self.report.warning(
                "Clips not fully rated yet: %(count)s, the first on this line. They were left for a later import.",
                file=table.place,
                line=unfinished[0],
                count=len(unfinished),
            )

    def _is_filled(self, key: str, text: str) -> bool:
        return not (NO_PROBLEM.fullmatch(normalise(text)) if key == "problem" else self.choices.is_missing(text))

    def _read_row(self, cells: dict[str, str], file: str, row: Row) -> bool:
        """Reads one row, and returns whether the rater has dealt with its clip."""
        code = CODE.fullmatch(cells.get("code", ""))
        assignment = self.assignments.get(code[1]) if code else None
        if assignment is None:
            raise InputError("This clip code is from no kit of this study.", file=file, line=row.line)
        asked = [self.dimensions[key] for key in assignment.clip.dimensions]
        scores = {
            dimension.key: self._score(assignment, dimension, cells[dimension.key], file, row)
            for dimension in asked
            if dimension.key in cells
        }
        if "problem" in cells:
            self.filled.problems.append((assignment, cells["problem"][:MAX_NOTE]))
        if len(scores) < len(asked):
            return "problem" in cells
        clip = assignment.clip
        if clip.state == Clip.State.RETIRED and clip.response_id not in self.of_named_version:
            self.filled.held_back += len(scores)
            self.report.warning(
                "The reply of %(team)s to %(item)s has been replaced, penalised or withdrawn since the kit was made, "
                "so its ratings were held back.",
                file=file,
                line=row.line,
                team=clip.team.name,
                item=name_item(clip.item),
            )
        else:
            self.filled.ratings.append(NewRating(assignment.rater, assignment.clip, scores, assignment.kind))
        return True

    def _score(self, assignment: Assignment, dimension: Dimension, text: str, file: str, row: Row) -> Score:
        score = find_level(dimension, text, file, row.line)
        if self.given.setdefault((assignment.pk, dimension.key), score) != score:
            raise InputError("Another row or sheet gives this clip code a different score.", file=file, line=row.line)
        return score
