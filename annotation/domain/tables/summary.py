"""Agreement in a table of ratings, for each language and dimension."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from annotation.domain.tables.reader import RatingsTable
from annotation.domain.tables.rows import RatingRow
from annotation.domain.tables.scales import Scale, check_scores, guess_scale
from annotation.maths.agreement import Agreement, measure_agreement, without_order
from challenge.common.problems import Report


@dataclass(frozen=True)
class Group:
    language: str
    dimension: str
    rows: list[RatingRow]
    agreement: Agreement
    study: str = ""
    labels: tuple[str, ...] = ()  # in the order of the agreement's levels; empty for numbers


def measure_groups(rows: Iterable[RatingRow], scale: Scale | None = None, report: Report | None = None) -> list[Group]:
    """Measures people's agreement. With no `scale`, each group gets the smallest usual one that holds its scores."""
    people = [row for row in rows if row.kind == "human"]
    check_scores(people, scale, report or Report())
    by_group: dict[tuple[str, str, str], list[RatingRow]] = defaultdict(list)
    for row in people:
        by_group[row.study, row.language, row.dimension].append(row)
    return [_measure(group, scale) for _, group in sorted(by_group.items())]


def explain_no_overlap(table: RatingsTable, groups: list[Group], report: Report) -> None:
    """Where no clip has two ratings, the cause is often the column that was taken for the item."""
    for layout in table.layouts:
        if "item" not in layout.roles:
            report.warning(
                "No column names the item, so the clips cannot be told apart. Every rating counts in the means, and "
                "agreement is undefined. If a column does name it, use --item-column.",
                file=layout.table.place,
            )
        elif not any(group.agreement.shared_clips for group in groups):
            report.warning(
                "No clip has two ratings, as “%(column)s” differs on every row of a system. If another column names "
                "the item, use --item-column.",
                file=layout.table.place,
                column=layout.table.header[layout.roles["item"]],
            )


def _measure(rows: list[RatingRow], scale: Scale | None) -> Group:
    first, labels = rows[0], tuple[str, ...]()
    if isinstance(first.score, str):
        labels = tuple(map(str, first.levels or sorted({str(row.score) for row in rows})))
        scores, levels = [float(labels.index(str(row.score))) for row in rows], list[float](range(len(labels)))
    else:
        scores = [float(row.score) for row in rows]
        lowest, highest = scale or guess_scale(scores)
        stated = [] if scale else [level for level in first.levels if not isinstance(level, str)]
        levels = stated or list(range(lowest, highest + 1))
    clips: dict[object, int] = {}
    clip_ids = [clips.setdefault((row.system, row.unit), len(clips)) for row in rows]
    agreement = measure_agreement(clip_ids, scores, levels, [row.rater for row in rows])
    agreement = without_order(agreement) if labels else agreement
    return Group(first.language, first.dimension, rows, agreement, first.study, labels)
