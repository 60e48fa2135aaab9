"""Tell the columns that hold raters' answers from those that hold ids, times, ages and other metadata."""

import re
from collections import defaultdict
from dataclasses import dataclass
from itertools import islice
from statistics import median

from annotation.domain.tables import names
from annotation.domain.tables.cells import counts_rows, decides, is_media, parse_score
from annotation.domain.tables.choices import Choices
from annotation.domain.tables.tools import labelstudio
from annotation.domain.tables.tools.export import Export
from challenge.common.names import fold
from challenge.common.problems import Message
from challenge.common.tables.headers import without_note
from challenge.common.tables.reader import Row

ROWS_LOOKED_AT = 5000
MOST_LABELS = 20
LONGEST_LABEL = 60
LEAST_REPEATS = 6  # A column must repeat itself this often before that says anything about it.
SHORT_SCALE, LONG_SCALE = 10, 100
CLIP_ROLES = ("system", "item", "language", "task", "dimension")


@dataclass(frozen=True)
class Candidate:
    """A column of numbers or of labels, with the rows in which it is filled."""

    index: int
    name: str
    rows: list[Row]
    cells: list[str]
    numbers: list[float]  # empty for labels

    @property
    def is_short_scale(self) -> bool:
        return bool(self.numbers) and median(map(abs, self.numbers)) <= SHORT_SCALE

    @property
    def is_measured(self) -> bool:
        """Whether most numbers have fine fractions, as times do. People give whole or half points."""
        return 10 * sum(number % 0.5 != 0 for number in self.numbers) > 7 * len(self.numbers)

    def keys(self, roles: dict[str, int], wanted: tuple[str, ...]) -> list[tuple[str, ...]]:
        return [tuple(row.cells[roles[role]] for role in wanted if role in roles) for row in self.rows]

    def is_fixed_by(self, keys: list[tuple[str, ...]]) -> bool:
        return len(keys) - len(set(keys)) >= LEAST_REPEATS and decides(keys, self.cells)


def find_candidates(export: Export, columns: dict[int, str], choices: Choices) -> list[Candidate]:
    """Those of the named columns that could hold answers at all."""
    candidates = []
    for index, name in columns.items():
        filled = (row for row in export.table.rows if not choices.is_missing(row.cells[index]))
        rows = list(islice(filled, ROWS_LOOKED_AT))
        cells = [row.cells[index] for row in rows]
        numbers = [number for cell in cells if (number := parse_score(cell)) is not None]
        is_numbers = 2 * len(numbers) >= len(cells)
        candidate = Candidate(index, name, rows, cells, numbers if is_numbers else [])
        if rows and (_is_dimension(name, choices) or _could_be_answers(candidate)):
            candidates.append(candidate)
    return candidates


def choose_questions(
    export: Export, candidates: list[Candidate], roles: dict[str, int], choices: Choices
) -> tuple[list[Candidate], dict[int, Message]]:
    """The columns to read, and why each of the others is doubted."""
    doubts = {}
    for candidate in candidates:
        if not _is_dimension(candidate.name, choices) and (doubt := _doubt(candidate, candidates, roles, export.tool)):
            doubts[candidate.index] = doubt
    taken = [candidate for candidate in candidates if candidate.index not in doubts]

    sure = [each for each in taken if _is_dimension(each.name, choices)]
    if not export.tool:  # Nothing marks a table's answers, so labels are taken only where there is nothing likelier.
        likeliest = [each for each in taken if each.numbers] or [each for each in taken if _is_question(each.name)]
        taken = [each for each in taken if each in sure or each in (likeliest or taken)]
    elif sure:  # A tool's form may ask more than the challenge does.
        taken = sure
    if not taken:  # The only possible column is taken despite a doubt, because raters may all agree.
        possible = [each for each in candidates if not _is_metadata(each.name) and not counts_rows(each.cells)]
        likeliest = [each for each in possible if each.numbers or _is_question(each.name)] or possible
        taken = likeliest if len(likeliest) == 1 else []
    return taken, doubts


def _could_be_answers(candidate: Candidate) -> bool:
    if names.UNNAMED_COLUMN.fullmatch(candidate.name) or names.OTHER_COLUMNS.find(candidate.name):
        return False
    if candidate.numbers:
        return not _is_metadata(candidate.name) or (candidate.is_short_scale and not candidate.is_measured)
    labels = set(candidate.cells)
    if _is_metadata(candidate.name) or any(len(label) > LONGEST_LABEL or is_media(label) for label in labels):
        return False
    return _is_question(candidate.name) or 2 <= len(labels) <= min(MOST_LABELS, len(candidate.cells) / 2)


def _doubt(candidate: Candidate, candidates: list[Candidate], roles: dict[str, int], tool: str) -> Message | None:
    raters, clips = candidate.keys(roles, ("rater",)), candidate.keys(roles, CLIP_ROLES)
    if candidate.numbers and _is_question(candidate.name):
        # Label Studio puts a task's data, such as a predicted score, among the answers.
        is_data = tool == labelstudio.TOOL and candidate.is_fixed_by(clips)
        return Message("it never differs for one clip") if is_data else None
    if _is_metadata(candidate.name):
        return Message("its heading is usual for metadata")
    if _counts_up(candidate, raters):
        return Message("it numbers the rows")
    if "rater" in roles and candidate.is_fixed_by(raters):
        return Message("it never differs for one rater")
    is_undisputed = not candidate.numbers and not _is_question(candidate.name) and decides(clips, candidate.cells)
    if "item" in roles and (is_undisputed or candidate.is_fixed_by(clips)):
        return Message("it never differs for one clip")
    if not candidate.numbers:
        return None if "item" in roles or _is_question(candidate.name) else Message("it could be the item")
    others = [each for each in candidates if each is not candidate and each.numbers and not _is_metadata(each.name)]
    is_large = not candidate.is_short_scale and any(other.is_short_scale for other in others)
    is_fine = candidate.is_measured and not all(other.is_measured for other in others)
    if is_large or is_fine or median(map(abs, candidate.numbers)) > LONG_SCALE:
        return Message("its numbers do not look like ratings")
    return None


def _counts_up(candidate: Candidate, raters: list[tuple[str, ...]]) -> bool:
    """Whether the column counts up through the table or each rater's rows. Short runs may do so by chance."""
    by_rater = defaultdict(list)
    for rater, cell in zip(raters, candidate.cells, strict=True):
        by_rater[rater].append(cell)
    runs = [[candidate.cells], list(by_rater.values())]
    return any(all(len(cells) > LEAST_REPEATS + 1 and counts_rows(cells) for cells in each) for each in runs)


def _is_dimension(name: str, choices: Choices) -> bool:
    return bool(choices.find_dimension and choices.find_dimension(name))


def _is_question(name: str) -> bool:
    words = _words(name).split()
    is_score = "score" in (names.COLUMNS.find(words[-1]), names.FALLBACK_COLUMNS.find(words[-1])) if words else False
    return is_score or bool(names.QUESTIONS.find(name)) or names.COLUMNS.find(name) == "score"


def _is_metadata(name: str) -> bool:
    return bool(names.METADATA_HEADING.fullmatch(_words(name)))


def _words(name: str) -> str:
    """`WorkTimeInSeconds` and `work_time (s)` as lower-case words."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", without_note(name[:200]))
    return " ".join(re.findall(r"[^\W_]+", fold(spaced)))
