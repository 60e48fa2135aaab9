"""Reports as single web pages, which need no server and no network."""

import zipfile
from collections.abc import Sequence
from pathlib import Path
from typing import IO, Any

from django.contrib.staticfiles import finders
from django.template.loader import render_to_string
from django.utils.safestring import mark_safe
from django.utils.text import slugify

from scoring.aggregators.results import FINAL, OVERALL, Results, Standing
from scoring.domain.audit.corrected_table import lay_out_corrected
from scoring.domain.audit.explanations import explain
from scoring.domain.comparisons.sections import lay_out_comparisons
from scoring.domain.exports.feedback import ItemFeedback, feedback_context, list_feedback
from scoring.domain.exports.method import describe_method, status_caveats, study_title
from scoring.domain.exports.record import Record
from scoring.domain.leaderboard.plots import interval_plot, pair_matrix
from scoring.domain.uncertainty import columns_near_ceiling, describe_ranking

STYLESHEETS = ("scoring/leaderboard/leaderboard.css", "scoring/exports/exports.css")


def results_context(results: Results, scope: str = OVERALL) -> dict[str, Any]:
    """For templates/scoring/exports/results.html, which reports, releases and the public page share."""
    ranks = results.has_final and scope == OVERALL
    return {
        "results": results,
        "scope": scope,
        "languages": results.languages,
        "plot": interval_plot(results, results.columns[0], scope) if results.has_final else None,
        "matrix": pair_matrix(results) if ranks else None,
        "words": describe_ranking(results) if ranks else [],
        "near_ceiling": columns_near_ceiling(results, scope),
    }


def render_report(record: Record) -> str:
    results = record.results
    columns = [column for column in results.columns if column.headline and column.key != FINAL]
    plots = [(column.group, interval_plot(results, column)) for column in columns]
    context = {
        **results_context(results),
        **_frame_of(record),
        "comparisons": lay_out_comparisons(record.protocol, record.comparisons),
        "plots": [(group, plot) for group, plot in plots if plot],
        "agreements": [
            (group.dimension.title, study_title(group.study), group.as_json()) for group in record.agreements
        ],
        "calibrations": [
            (record.protocol.dimension(calibration.dimension).title, calibration, explain(calibration))
            for calibration in record.calibrations
            if calibration.clips
        ],
        "corrected": lay_out_corrected(record.protocol, results, record.corrected),
        "method": list(describe_method(record, keys=False)),
    }
    return render_to_string("scoring/exports/report.html", context)


def render_feedback(results: Results, standing: Standing, items: Sequence[ItemFeedback], frame: dict[str, Any]) -> str:
    context = feedback_context(results, standing, items) | frame
    return render_to_string("scoring/exports/feedback_report.html", context)


def write_feedback_reports(record: Record, target: IO[bytes]) -> None:
    items, frame = list_feedback(record), _frame_of(record)
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as archive:
        for standing in record.results.standings:
            name = slugify(standing.team, allow_unicode=True)[:60] or "team"
            while f"{name}.html" in archive.namelist():
                name += "_"
            page = render_feedback(record.results, standing, items[standing.team], frame)
            archive.writestr(f"{name}.html", page)


def _frame_of(record: Record) -> dict[str, Any]:
    return report_frame(record.name, record.signature, status_caveats(record.results, record.snapshot))


def report_frame(name: str, signature: str, warnings: list[str]) -> dict[str, Any]:
    """For templates/scoring/exports/document.html."""
    styles = "".join(Path(str(finders.find(sheet))).read_text(encoding="utf-8") for sheet in STYLESHEETS)
    return {"name": name, "signature": signature, "caveats": warnings, "styles": mark_safe(styles)}
