"""The audit of a table that was made elsewhere."""

from pathlib import Path

from annotation.ratingtables.reading import read_ratings
from challenge.problems import InputError, Problem
from scoring.maths.calibration import Calibration, calibrate
from scoring.maths.calibration_clips import AuditRow

MOST_JUDGES = 50


def audit_table(path: Path, epsilon: float) -> tuple[list[Calibration], list[Problem]]:
    """The results, and the reader's warnings. Raises InputError."""
    table = read_ratings(path, required=["kind"], keep_repeats=True)
    judges = {row.rater for row in table.rows if row.kind == "judge"}
    if not judges or all(row.kind == "judge" for row in table.rows):
        raise InputError("The table needs rows of both kinds: human and judge.", file=path.name)
    if len(judges) > MOST_JUDGES:
        raise InputError("A table may hold at most %(limit)s judges.", file=path.name, limit=MOST_JUDGES)
    rows = [
        AuditRow(row.rater, row.system, f"{row.task}/{row.item}", row.language, row.dimension, row.score, row.kind)
        for row in table.rows
    ]
    results = calibrate(rows, epsilon=epsilon)
    if not any(result.clips for result in results):
        raise InputError(
            "No clip has both a person's score and a judge's. Check that both spell system, item, language and "
            "dimension alike.",
            file=path.name,
        )
    return results, table.warnings
