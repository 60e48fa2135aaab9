"""`humdial.calibrate`: how closely judges follow people."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, Unpack

from annotation.domain.tables.layout import Layout
from annotation.domain.tables.scales import Scale
from challenge.common.problems import Problem
from humdial.library.arguments import ArgumentError, PathOrRows, open_table, unreadable_as_input_error
from humdial.library.rating_tables import TableOptions, check_scale, read_options
from scoring.domain.audit.corrected_formats import corrected_json
from scoring.domain.audit.explanations import explain
from scoring.domain.audit.rows import audit_snapshot
from scoring.domain.audit.tables import audit_scores, nothing_to_audit, read_scores, warn_of_samples
from scoring.domain.releases.audit import is_release, open_release
from scoring.maths.calibration import EPSILONS, Calibration


@dataclass(frozen=True)
class CalibrationResult:
    groups: list[Calibration]  # There is one for each dimension, judge and language.
    columns: list[Layout] = field(repr=False)  # For each table, which column was taken for what.
    warnings: list[Problem]
    corrected: dict[str, Any] | None = field(default=None, repr=False)  # The corrected leaderboard, of a release only.

    def as_json(self) -> dict[str, Any]:
        return {
            "groups": [{**group.as_json(), "summary": list(map(str, explain(group)))} for group in self.groups],
            "corrected": self.corrected,
            "columns": [layout.as_json() for layout in self.columns],
            "warnings": list(map(str, self.warnings)),
        }


@unreadable_as_input_error()
def calibrate(
    file: PathOrRows,
    *more_files: PathOrRows,
    raters: Literal["expert", "skilled", "crowd"] = "skilled",
    scale: Scale | None = None,
    **options: Unpack[TableOptions],
) -> CalibrationResult:
    """Audits judges against people, in tables, in rows or in a release. Raises InputError."""
    check_scale(scale)
    if raters not in EPSILONS:
        raise ArgumentError("The raters must be one of: %(known)s.", known=", ".join(EPSILONS))
    choices = read_options(options)
    sources = [open_table(each, f"rows {n}" if more_files else "rows") for n, each in enumerate([file, *more_files], 1)]
    if release := next((source for source in sources if isinstance(source, Path) and is_release(source)), None):
        if more_files:
            raise ArgumentError("Give a release by itself.")
        record = open_release(release)
        if not (groups := audit_snapshot(record.protocol, record.snapshot, EPSILONS[raters])):
            raise nothing_to_audit(release.name)
        corrected = corrected_json(record.results, record.corrected)
        return CalibrationResult(groups, [], warn_of_samples(groups, release.name), corrected)
    table = read_scores(sources, choices)
    groups, warnings = audit_scores(table, EPSILONS[raters], scale)
    return CalibrationResult(groups, table.layouts, warnings)
