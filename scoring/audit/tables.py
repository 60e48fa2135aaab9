"""The audit of a table that was made elsewhere."""

from pathlib import Path

from annotation.ratingtables.layout import looks_like_header
from annotation.ratingtables.reading import parse_ratings
from challenge.problems import InputError, Problem, Report
from challenge.tables.reading import read_tables
from scoring.maths.calibration import Calibration, calibrate
from scoring.maths.calibration.clips import AuditRow

MOST_JUDGES = 50


def audit_table(path: Path, epsilon: float) -> tuple[list[Calibration], list[Problem]]:
    """The results, and the reader's warnings. Raises InputError."""
    report = Report()
    scores = [row for table in read_tables(path, looks_like_header) for row in parse_ratings(table, report, ["kind"])]
    report.raise_errors()
    judges = {row.rater for row in scores if row.kind == "judge"}
    if not judges or all(row.kind == "judge" for row in scores):
        raise InputError("The table needs rows of both kinds: human and judge.", file=path.name)
    if len(judges) > MOST_JUDGES:
        raise InputError("A table may hold at most %(limit)s judges.", file=path.name, limit=MOST_JUDGES)
    rows = [
        AuditRow(row.rater, row.system, f"{row.task}/{row.item}", row.language, row.dimension, row.score, row.kind)
        for row in scores
    ]
    if repeats := len(rows) - len(
        {(row.kind, row.rater, row.system, row.item, row.language, row.dimension) for row in rows}
    ):
        report.warning(
            "Rows that score a clip again: %(count)s. A person's are averaged, and a judge's are its repeats. "
            "If they are different clips, add the column that tells them apart.",
            file=path.name,
            count=repeats,
        )
    results = calibrate(rows, epsilon=epsilon)
    if not any(result.clips for result in results):
        raise InputError(
            "No clip has both a person's score and a judge's. Check that both spell system, item, language and "
            "dimension alike.",
            file=path.name,
        )
    return results, report.warnings
