"""The scale of a table that does not state one, and the values in it that are codes or slips rather than ratings."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from annotation.domain.tables.rows import RatingRow
from challenge.common.problems import InputError, Report

USUAL_TOPS = (5, 7, 10, 100)
MAX_LEVELS = 1001
MOST_LABELS = 100
MOST_CODES = 4
LEAST_TO_TELL = 12  # Among fewer scores, a lone 9 may well be from a scale of 1 to 10.
# Survey tools write a missing answer as a negative number, or as 8, 9, 77, 98, 99, 999 and the like.
CODE = re.compile(r"-\d+|[89]|(\d)\1+|9+[78]")

Scale = tuple[int, int]


def guess_scale(scores: Sequence[float]) -> Scale:
    lowest, highest = math.floor(min(scores)), math.ceil(max(scores))
    if lowest < 0:
        return min(lowest, -highest), max(-lowest, highest)
    if (lowest, highest) == (0, 1):
        return 0, 1
    top = next((top for top in USUAL_TOPS if highest <= top), highest)
    return (0 if top >= 100 else min(lowest, 1)), top


def is_code(score: float) -> bool:
    return bool(CODE.fullmatch(f"{score:.12g}"))


def check_scores(rows: Iterable[RatingRow], scale: Scale | None, report: Report) -> None:
    """Raises InputError for a score off the scale or, where none is stated, for one that is far from the others."""
    by_dimension: dict[str, list[RatingRow]] = defaultdict(list)
    for row in rows:
        by_dimension[row.dimension].append(row)
    for group in by_dimension.values():
        if any(isinstance(row.score, str) for row in group):
            _check_labels(group)
            continue
        levels = [float(level) for level in group[0].levels]
        stated = scale or (levels and (math.floor(min(levels)), math.ceil(max(levels))))
        if not stated:
            _report_codes(group, report)
        report.raise_errors()
        _check_range(group, stated or guess_scale([float(row.score) for row in group]))


def find_codes(counts: Counter[float]) -> tuple[list[float], int]:
    """The few values that lie apart from the smallest usual scale that holds the others, and that scale's top."""
    negative, highest = [value for value in counts if value < 0], max(counts)
    for top in USUAL_TOPS:
        below = [value for value in negative if value >= -top]
        above = [value for value in counts if 0 < value <= top]
        is_mirrored = bool(below) and max(above, default=0) <= -min(below) <= 3
        is_two_sided = is_mirrored or len(below) > 2 or (0 in counts and (len(below) > 1 or highest <= 3))
        apart = [value for value in counts if not (-top if is_two_sided else 0) <= value <= top]
        if not apart:
            break
        others = len(counts) - len(apart)
        is_rare = 4 * sum(counts[value] for value in apart) <= counts.total()
        if others > 0 and len(apart) <= MOST_CODES:
            strays = [value for value in apart if _is_stray(value, top, is_rare=is_rare, others=others)]
            if len(strays) == len(apart):
                return sorted(strays), top
    return [], 0


def _is_stray(value: float, top: int, *, is_rare: bool, others: int) -> bool:
    if others < 2 and abs(value) <= 100 and value not in (99, -99):
        return False
    if is_code(value):
        return not 0 < value <= top + 1
    return is_rare and abs(value) > 3 * top


def _report_codes(rows: list[RatingRow], report: Report) -> None:
    counts = Counter(float(row.score) for row in rows)
    codes, top = find_codes(counts)
    others = [value for value in counts if value not in codes]
    # A scale may well start at 0, or reach from 7 to 9, so these are only warned of.
    is_zero_doubted = 0 in others and min(others) == 0 and 3 < max(others) <= 7
    for value in [*codes, 0.0] if is_zero_doubted else codes:
        first = next(row for row in rows if row.score == value)
        rest = [other for other in others if other != value]
        is_possible = 0 <= value <= 10 and (value == 0 or top == 7 or len(rows) < LEAST_TO_TELL)
        details = {"value": f"{value:.12g}", "low": f"{min(rest):g}", "high": f"{max(rest):g}"}
        if is_possible:
            report.warning(
                "The value %(value)s was counted as a score, though the others run from %(low)s to %(high)s. If it "
                "stands for a missing one, use --missing=%(value)s; if not, state the scale with --scale.",
                file=first.file,
                line=first.line,
                **details,
            )
        else:
            report.error(
                "The value %(value)s lies apart from the other scores, which run from %(low)s to %(high)s. If it "
                "stands for a missing one, use --missing=%(value)s; if it is a score, state the scale with --scale.",
                file=first.file,
                line=first.line,
                **details,
            )


def _check_range(rows: list[RatingRow], scale: Scale) -> None:
    lowest, highest = scale
    if highest - lowest >= MAX_LEVELS:
        row = max(rows, key=lambda row: abs(float(row.score)))
        raise InputError("A scale may have at most %(limit)s levels.", file=row.file, line=row.line, limit=MAX_LEVELS)
    for row in rows:
        if not lowest <= float(row.score) <= highest:
            error = InputError(
                "The score %(score)s is off the scale from %(lowest)s to %(highest)s.",
                file=row.file,
                line=row.line,
                score=f"{row.score:g}",
                lowest=lowest,
                highest=highest,
            )
            raise with_missing_hint(error, row)


def with_missing_hint(error: InputError, row: RatingRow) -> InputError:
    """Adds the option that settles it, where the refused score looks like a code."""
    if isinstance(row.score, str) or not (row.score == 0 or is_code(row.score)):
        return error
    return InputError(
        "%(problem)s If it stands for a missing score, say so (--missing=%(value)s).",
        file=row.file,
        line=row.line,
        problem=error.message,
        value=f"{row.score:.12g}",
    )


def _check_labels(rows: list[RatingRow]) -> None:
    for row in rows:
        if not isinstance(row.score, str) or (row.levels and row.score not in row.levels):
            raise InputError("“%(value)s” is not one of the labels.", file=row.file, line=row.line, value=row.score)
    if len({row.score for row in rows}) > MOST_LABELS:
        raise InputError(
            "The column “%(column)s” holds more than %(limit)s different texts, so they are not labels. Name the "
            "column of scores (--score-column).",
            file=rows[0].file,
            column=rows[0].column,
            limit=MOST_LABELS,
        )
