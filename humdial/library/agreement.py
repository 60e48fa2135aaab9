"""`humdial.agreement`: how far raters agree."""

from collections import Counter, defaultdict
from dataclasses import asdict, dataclass, field
from pathlib import Path
from statistics import fmean
from typing import Any, Unpack

from annotation.domain.tables.comparisons.columns import warn_of_pairs
from annotation.domain.tables.reader import read_ratings
from annotation.domain.tables.rows import RatingRow
from annotation.domain.tables.scales import Scale
from annotation.domain.tables.summary import Group, explain_no_overlap, measure_groups
from annotation.maths.agreement import Agreement
from challenge.common.problems import InputError, Report
from humdial.library.arguments import PathOrRows, open_table, unreadable_as_input_error
from humdial.library.rating_tables import TableOptions, TableResult, check_scale, read_options
from scoring.domain.releases.audit import is_release, open_release, standing_ratings
from scoring.maths.intervals import mean_interval


@dataclass(frozen=True)
class SystemMean:
    """A plain mean, with a 95% interval that allows for shared raters and items. Labels are counted instead."""

    system: str
    ratings: int
    mean: float | None = None
    low: float | None = None
    high: float | None = None
    labels: dict[str, int] = field(default_factory=dict)

    def as_json(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if value != {}}


@dataclass(frozen=True)
class GroupAgreement(Agreement):
    """The agreement on one dimension, in one language and study."""

    study: str | None
    language: str | None
    dimension: str
    labels: tuple[str, ...]  # They name the levels, where the scores are not numbers.
    systems: list[SystemMean]  # The best comes first.

    def as_json(self) -> dict[str, Any]:
        figures = asdict(self)
        names = {name: figures.pop(name) for name in ("study", "language", "dimension")}
        del figures["labels"], figures["systems"]
        return {
            **names,
            **figures,
            "levels": self.labels or self.levels,
            "reading": self.reading,
            "systems": [system.as_json() for system in self.systems],
        }


@unreadable_as_input_error()
def agreement(
    file: PathOrRows, *, scale: Scale | None = None, **options: Unpack[TableOptions]
) -> TableResult[GroupAgreement]:
    """Measures how far raters agree in a table, in rows or in a release. Raises InputError."""
    check_scale(scale)
    choices, source = read_options(options), open_table(file)
    name = source.name if isinstance(source, Path) else source.file
    if isinstance(source, Path) and is_release(source):
        table = standing_ratings(open_release(source), name)
    else:
        table = read_ratings(source, choices=choices)
    report = Report(list(table.warnings))
    groups = measure_groups(table.rows, scale, report)
    if not groups:
        raise InputError("The table has only judges' scores. Agreement is measured between people.", file=name)
    explain_no_overlap(table, groups, report)
    for layout in table.layouts:
        warn_of_pairs(layout, report)
    return TableResult(list(map(_describe, groups)), table.layouts, report.warnings)


def _describe(group: Group) -> GroupAgreement:
    by_system: dict[str, list[RatingRow]] = defaultdict(list)
    for row in group.rows:
        if row.system:
            by_system[row.system].append(row)
    systems = [_mean_of(system, rows, group.labels) for system, rows in by_system.items()]
    return GroupAgreement(
        **vars(group.agreement),
        study=group.study or None,
        language=group.language or None,
        dimension=group.dimension,
        labels=group.labels,
        systems=sorted(systems, key=lambda each: (-(each.mean or 0), each.system)),
    )


def _mean_of(system: str, rows: list[RatingRow], labels: tuple[str, ...]) -> SystemMean:
    if labels:
        counts = Counter(row.score for row in rows)
        return SystemMean(system, len(rows), labels={label: counts[label] for label in labels})
    scores = [float(row.score) for row in rows]
    interval = mean_interval(scores, [row.unit for row in rows], [row.rater for row in rows])
    low, high = interval.bounds if interval else (None, None)
    return SystemMean(system, len(rows), fmean(scores), low, high)
