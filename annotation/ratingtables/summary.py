"""Agreement in a table of ratings, for each language and dimension."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from annotation.maths.agreement import Agreement, measure_agreement
from annotation.ratingtables.reading import RatingRow
from challenge.problems import InputError

USUAL_TOPS = (5, 7, 10, 100)
MAX_LEVELS = 1001


@dataclass(frozen=True)
class Group:
    language: str
    dimension: str
    rows: list[RatingRow]
    agreement: Agreement


def measure_groups(rows: Iterable[RatingRow], scale: tuple[int, int] | None = None) -> list[Group]:
    """Judges' rows are left out. With no `scale`, each group gets the smallest usual one that holds its scores."""
    by_group: dict[tuple[str, str], list[RatingRow]] = defaultdict(list)
    for row in rows:
        if row.kind == "human":
            by_group[row.language, row.dimension].append(row)
    return [Group(*key, group, _measure(group, scale)) for key, group in sorted(by_group.items())]


def guess_scale(scores: Sequence[float]) -> tuple[int, int]:
    lowest, highest = math.floor(min(scores)), math.ceil(max(scores))
    if lowest < 0:
        return min(lowest, -highest), max(-lowest, highest)
    if (lowest, highest) == (0, 1):
        return 0, 1
    top = next((top for top in USUAL_TOPS if highest <= top), highest)
    return (0 if top >= 100 else min(lowest, 1)), top


def _measure(rows: list[RatingRow], scale: tuple[int, int] | None) -> Agreement:
    scores = [row.score for row in rows]
    lowest, highest = scale or guess_scale(scores)
    if highest - lowest >= MAX_LEVELS:
        row = max(rows, key=lambda row: abs(row.score))
        raise InputError("A scale may have at most %(limit)s levels.", file=row.file, line=row.line, limit=MAX_LEVELS)
    for row in rows:
        if not lowest <= row.score <= highest:
            raise InputError(
                "The score %(score)s is off the scale from %(lowest)s to %(highest)s.",
                file=row.file,
                line=row.line,
                score=f"{row.score:g}",
                lowest=lowest,
                highest=highest,
            )
    clips: dict[tuple[str, str, str], int] = {}
    clip_ids = [clips.setdefault((row.system, row.task, row.item), len(clips)) for row in rows]
    return measure_agreement(clip_ids, scores, range(lowest, highest + 1), [row.rater for row in rows])
