"""One score of a table, and what is tidied once all of them have been read."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from itertools import islice

from challenge.common.names import fold
from challenge.common.problems import Report

UNNAMED_DIMENSION = "score"
MOST_NAMED = 20
# An id such as `5ewLaYkgLDEq` has a digit, and a capital after a small letter. Case tells such ids apart.
GENERATED_ID = re.compile(r"(?=.*\d)(?=.*[a-z][A-Z])[\w-]+", re.ASCII)


@dataclass(frozen=True, slots=True)
class RatingRow:
    """`system`, `item`, `language` and `task` are empty where the table has no such column."""

    rater: str
    system: str
    item: str
    language: str
    dimension: str
    score: float | str  # a label where the scores have no order
    kind: str = "human"  # or judge
    task: str = ""
    file: str = ""
    line: int = 0
    position: int = 0  # of the row in its table; one line of JSON may hold many rows
    column: str = ""
    levels: tuple[float | str, ...] = ()  # the whole scale, where the file tells it
    # Only our own exports have these three.
    study: str = ""
    length: int | None = None
    wanted: str | None = None

    @property
    def unit(self) -> tuple[str, str | int]:
        """The key of the item, which is the same for all systems. With no item column, each row is its own item."""
        return (self.task, self.item) if self.item else (self.file, self.position)


def unify_spellings(rows: list[RatingRow], report: Report, *, exact_systems: bool) -> list[RatingRow]:
    """Gives `Aurora` and `aurora` the spelling that came first. Raters keep theirs, as crowd ids differ by case."""
    dimensions = find_respellings(row.dimension for row in rows)
    labels = find_respellings(row.score for row in rows if isinstance(row.score, str) and not row.levels)
    systems = {} if exact_systems else _respell_systems(rows, report)
    if not (dimensions or labels or systems):
        return rows
    return [
        replace(
            row,
            system=systems.get(row.system, row.system),
            dimension=dimensions.get(row.dimension, row.dimension),
            score=labels.get(row.score, row.score) if isinstance(row.score, str) else row.score,
        )
        for row in rows
    ]


def warn_of_namesakes(rows: list[RatingRow], report: Report) -> None:
    pairs = find_respellings((row.rater for row in rows), lambda name: fold(name.rstrip(".,;。，；"))).items()
    for later, first in islice((pair for pair in pairs if not all(map(GENERATED_ID.fullmatch, pair))), MOST_NAMED):
        where = next(row for row in rows if row.rater == later)
        report.warning(
            "“%(later)s” and “%(first)s” were taken for two raters. If they are one, spell the name one way.",
            file=where.file,
            line=where.line,
            later=later,
            first=first,
        )


def drop_repeats(rows: list[RatingRow], report: Report) -> list[RatingRow]:
    first: dict[tuple[object, ...], RatingRow] = {}
    repeats = []
    for row in rows:
        if (earlier := first.setdefault((row.system, *_occasion(row)), row)) is not row:
            repeats.append((earlier, row))
    if repeats:
        earlier, later = repeats[0]
        report.warning(
            "%(rater)s already scored this clip on line %(first)s. Such repeats were left out: %(count)s in all. "
            "If they are different clips, name the column that tells them apart (--system-column, --task-column).",
            file=later.file,
            line=later.line,
            rater=later.rater,
            first=earlier.line,
            count=len(repeats),
        )
    return list(first.values())


def _occasion(row: RatingRow) -> tuple[object, ...]:
    return row.study, row.kind, row.rater, row.unit, row.language, row.dimension


def find_respellings(names: Iterable[str], plain: Callable[[str], str] = fold) -> dict[str, str]:
    """Maps each later spelling of a name to its first spelling."""
    first: dict[str, str] = {}
    return {name: first[plain(name)] for name in dict.fromkeys(names) if first.setdefault(plain(name), name) != name}


def _respell_systems(rows: list[RatingRow], report: Report) -> dict[str, str]:
    """Maps systems to their first spelling, except where one rater scored both spellings on the same item."""
    respellings = find_respellings(row.system for row in rows)
    scored = defaultdict(set)
    first_rows: dict[str, RatingRow] = {}
    for row in rows if respellings else ():
        scored[row.system].add(_occasion(row))
        first_rows.setdefault(row.system, row)
    for later, first in list(respellings.items()):
        where = first_rows[later]
        if scored[later] & scored[first]:
            del respellings[later]
            report.warning(
                "“%(later)s” and “%(first)s” were taken for two systems, since a rater scored both on one item.",
                file=where.file,
                line=where.line,
                later=later,
                first=first,
            )
        else:
            report.warning(
                "“%(later)s” was taken for a spelling of “%(first)s”. If they are two systems, use --exact-names.",
                file=where.file,
                line=where.line,
                later=later,
                first=first,
            )
    return respellings
