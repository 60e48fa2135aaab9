"""The audit of a table that was made elsewhere."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from annotation.domain.tables.choices import Choices
from annotation.domain.tables.reader import RatingsTable, read_files
from annotation.domain.tables.rows import RatingRow
from annotation.domain.tables.scales import Scale, check_scores
from annotation.domain.tables.tools import own
from challenge.common.problems import InputError, Message, Problem, Report
from challenge.common.tables.reader import Table
from scoring.domain.audit.explanations import describe_atypical
from scoring.maths.calibration import Calibration, calibrate
from scoring.maths.calibration.clips import MOST_LEVELS, AuditRow, Value

MOST_JUDGES = 50


def read_scores(sources: Sequence[Path | Table], choices: Choices) -> RatingsTable:
    """People's scores and judges' may be in one file or in several."""
    named = {source.name if isinstance(source, Path) else source.file: source for source in sources}
    if len(named) < len(sources):  # Files of the same name are told apart by their folders.
        named = {str(source) if isinstance(source, Path) else source.file: source for source in sources}
    return read_files(named, choices, ["item"], verdicts=True)


def audit_scores(
    table: RatingsTable, epsilon: float, scale: Scale | None = None
) -> tuple[list[Calibration], list[Problem]]:
    report, file, scores = Report(list(table.warnings)), table.layouts[0].table.file, table.rows
    is_ours = all(layout.export.tool == own.TOOL for layout in table.layouts)
    _check_kinds(scores, file, is_ours)
    if is_ours:  # As on the audit's page, a dimension that only one side scored is not listed.
        both = set.intersection(*({row.dimension for row in scores if row.kind == k} for k in ("human", "judge")))
        scores = [row for row in scores if row.dimension in both]
    stated = {row.dimension: row.levels for row in scores if row.levels}
    check_scores(
        [replace(row, levels=stated[row.dimension]) if row.dimension in stated else row for row in scores],
        scale,
        report,
    )
    rows = [
        AuditRow(
            row.rater, row.system, f"{row.task}/{row.item}", row.language, row.dimension, row.score, row.kind,
            row.length, row.wanted,
        )
        for row in scores
    ]  # fmt: skip
    repeats = len(rows) - len(
        {(row.kind, row.rater, row.system, row.item, row.language, row.dimension) for row in rows}
    )
    if repeats and not is_ours:
        report.warning(
            "Rows that score a clip again: %(count)s. A person's are averaged, and a judge's are its repeats. "
            "If they are different clips, add the column that tells them apart.",
            file=file,
            count=repeats,
        )
    # A clip takes its length from its first row, and only a judge's row has one.
    rows.sort(key=lambda row: row.kind != "judge")
    results = calibrate(rows, {**stated, **(_steps(scores, scale) if scale else {})}, epsilon)
    if not any(result.clips for result in results):
        if is_ours:
            raise nothing_to_audit(file)
        raise InputError(
            "No clip has both a person's score and a judge's. Check that both spell system, item, language and "
            "dimension alike.",
            file=file,
        )
    if not is_ours:
        _warn_of_unjudged(rows, file, report)
    return results, report.warnings + warn_of_samples(results, file)


def _warn_of_unjudged(rows: Sequence[AuditRow], file: str, report: Report) -> None:
    """A judge that fails on a system's hard replies would otherwise flatter it unseen."""
    rated: set[tuple[str, str, str, str]] = set()
    judged: dict[str, set[tuple[str, str, str, str]]] = defaultdict(set)
    for row in rows:
        (judged[row.rater] if row.kind == "judge" else rated).add((row.dimension, row.language, row.system, row.item))
    for judge, clips in sorted(judged.items()):
        groups = {clip[:2] for clip in clips}
        if missed := Counter(clip[2] for clip in rated - clips if clip[:2] in groups):
            report.warning(
                "%(judge)s did not score some clips that people rated: %(counts)s. Its figures and corrected scores "
                "hold only for the clips that it scored.",
                file=file,
                judge=judge,
                counts=", ".join(f"{system} ({count})".strip() for system, count in sorted(missed.items()))[:1000],
            )


def warn_of_samples(results: Sequence[Calibration], file: str) -> list[Problem]:
    problems = []
    for result in results:
        if teams := [each.system for each in result.corrected if each.atypical]:
            group = " · ".join(filter(None, [result.judge, result.dimension, result.language]))
            message = Message("%(group)s: %(warning)s", group=group, warning=describe_atypical(teams))
            problems.append(Problem("warning", message, file))
    return problems


def nothing_to_audit(file: str) -> InputError:
    return InputError(
        "People have rated no clip on a dimension that a judge scored, so there is nothing to audit. Draw a sample on "
        "the page “Judge audit”, and have it rated.",
        file=file,
    )


def _check_kinds(scores: list[RatingRow], file: str, is_ours: bool) -> None:
    if len({row.kind for row in scores}) < 2:
        if is_ours:
            raise InputError(
                "The audit needs both ratings and verdicts. Give an XLSX or JSON export or a release that has both, "
                "or the two CSV sheets “ratings” and “verdicts” together.",
                file=file,
            )
        raise InputError(
            "The table needs rows of both kinds: human and judge. Add a column “kind”, name it (--kind-column), or "
            "name the raters who are judges (--judge).",
            file=file,
        )
    if len({row.rater for row in scores if row.kind == "judge"}) > MOST_JUDGES:
        raise InputError("A table may hold at most %(limit)s judges.", file=file, limit=MOST_JUDGES)


def _steps(scores: list[RatingRow], scale: Scale) -> dict[str, list[Value]]:
    """The levels of a stated scale, by dimension: whole steps, or half steps where people used them."""
    halves: dict[str, bool] = defaultdict(bool)
    for row in scores:
        if not isinstance(row.score, str):
            halves[row.dimension] |= row.kind == "human" and row.score % 1 == 0.5
    lowest, highest = scale
    counts = {key: min((highest - lowest) * (1 + has_halves), MOST_LEVELS - 1) for key, has_halves in halves.items()}
    return {key: [lowest + (highest - lowest) * n / count for n in range(count + 1)] for key, count in counts.items()}
