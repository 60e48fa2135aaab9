"""The audit as tables, for exports and the terminal."""

from collections.abc import Sequence

from challenge.common.tables.writer import Cell, Sheet
from challenge.ui.tags.text import say
from scoring.domain.audit.explanations import explain
from scoring.maths.calibration import Calibration

MEASURES = ("bias", "mae", "spearman", "kendall", "quadratic_kappa", "accuracy", "kappa")
YARDSTICK_MEASURES = ("mae", "spearman", "accuracy", "kappa")
TEAM_FIELDS = ("system", "clips", "judge_mean", "human_mean", "bias", "relative", "low", "high")
CORRECTED_FIELDS = ("estimate", "low", "high", "clips", "judged", "judge_mean", "sample_mean", "slope", "narrowed")


def calibration_sheets(results: Sequence[Calibration]) -> list[Sheet]:
    """Groups that no person has rated are left out."""
    rated = [result for result in results if result.clips]
    rows = [_row(result) for result in rated]
    teams: list[list[Cell]] = [
        [result.judge, result.dimension, result.language]
        + [getattr(team, field) for field in TEAM_FIELDS]
        + [_yes_no(team.flagged)]
        for result in rated
        for team in result.teams
    ]
    header = list(rows[0]) if rows else ["judge", "dimension", "language", "conclusion"]
    return [
        Sheet("Calibration", header, [list(row.values()) for row in rows]),
        Sheet("Judge bias by team", ["judge", "dimension", "language", "team", *TEAM_FIELDS[1:], "flagged"], teams),
    ]


def corrected_scores_sheet(results: Sequence[Calibration]) -> Sheet:
    rows: list[list[Cell]] = [
        [result.judge, result.dimension, result.language, score.system]
        + [getattr(score, field) for field in CORRECTED_FIELDS]
        + [_yes_no(score.atypical)]
        for result in results
        for score in result.corrected
    ]
    return Sheet("Corrected scores", ["judge", "dimension", "language", "team", *CORRECTED_FIELDS, "atypical"], rows)


def _row(result: Calibration) -> dict[str, Cell]:
    return {
        "judge": result.judge,
        "dimension": result.dimension,
        "language": result.language,
        "conclusion": " ".join(map(say, explain(result))),
        "clips": result.clips,
        "ratings": result.ratings,
        "raters": result.raters,
        **{name: getattr(result.closeness, name) for name in MEASURES},
        "system_kendall": result.systems.kendall,
        **{f"one_rater_{name}": getattr(result.one_rater, name) for name in YARDSTICK_MEASURES},
        "constant_answer": result.constant_answer,
        "constant_mae": result.constant.mae,
        "constant_accuracy": result.constant.accuracy,
        "alt_test_passed": _yes_no(result.alt_test.passed) if result.alt_test else None,
        "constant_alt_test_passed": _yes_no(result.constant_alt_test.passed) if result.constant_alt_test else None,
        "calibrated_mae": result.fit.cross_validated_mae if result.fit else None,
        "points_per_doubled_length": result.length.per_doubling if result.length else None,
        "judge_share_at_top": result.ceiling.judge_share if result.ceiling else None,
        "human_share_at_top": result.ceiling.human_share if result.ceiling else None,
        "repeat_accuracy": result.repeats.accuracy,
    }


def _yes_no(value: bool) -> str:
    return "yes" if value else "no"
