"""The formats that results can be exported in, by file suffix."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import IO, Any

from challenge.common.problems import InputError, Message
from challenge.common.tables.writer import write_csv, write_xlsx
from challenge.protocol.prompts import supplied_prompt_hashes
from scoring.domain.audit.corrected_formats import corrected_json
from scoring.domain.comparisons.formats import comparison_json
from scoring.domain.exports.paper import write_paper
from scoring.domain.exports.record import Record
from scoring.domain.exports.reports import render_report, write_feedback_reports
from scoring.domain.exports.sheets import COMPARISON_SHEETS, SHEETS, build_sheets
from scoring.domain.exports.text_tables import to_latex, to_markdown
from scoring.domain.result_formats import leaderboard_json, results_json


@dataclass(frozen=True)
class Format:
    title: Message
    description: Message
    content_type: str
    write: Callable[[Record, IO[bytes]], object]
    needs_details: bool = True
    ending: str = ""  # of its files, where that is not its key

    def file_name(self, stem: str, key: str) -> str:
        return f"{stem}-{key}.{self.ending}" if self.ending else f"{stem}.{key}"


def export_json(record: Record) -> dict[str, Any]:
    results = results_json(record.results)
    del results["standings"]  # the leaderboard holds them
    return {
        "challenge": record.name,
        "protocol": record.protocol.name,
        "simulated": record.snapshot.simulated,
        "synthetic": record.snapshot.synthetic,
        "signature": record.signature or None,
        "public_key": record.public_key or None,
        "complete": record.results.complete,
        **leaderboard_json(record.results),
        **results,
        "method": {**results["method"], "supplied_sha256": supplied_prompt_hashes(record.protocol)},
        "models": record.models,
        "agreement": [group.as_json() for group in record.agreements],
        "calibration": [calibration.as_json() for calibration in record.calibrations],
        "corrected": corrected_json(record.results, record.corrected),
        "preferences": list(map(comparison_json, record.comparisons)),
        "comparisons": _sheet_json(record, "comparisons"),
        "ratings": _sheet_json(record, "ratings"),
        "verdicts": _sheet_json(record, "verdicts"),
    }


def _sheet_json(record: Record, name: str) -> list[dict[str, Any]]:
    (sheet,) = SHEETS[name](record)
    return [dict(zip(sheet.header, row, strict=True)) for row in sheet.rows]


def _write_workbook(record: Record, target: IO[bytes]) -> None:
    names = [name for name in SHEETS if record.snapshot.comparisons or name not in COMPARISON_SHEETS]
    write_xlsx(target, (sheet for name in names for sheet in build_sheets(record, name)))


def _text_writer(render: Callable[[Record], str]) -> Callable[[Record, IO[bytes]], object]:
    return lambda record, target: target.write(render(record).encode())


def _csv_format(sheet: str) -> Format:
    return Format(
        Message("CSV table"),
        Message("Any one sheet, in a form that Excel opens with Chinese intact."),
        "text/csv; charset=utf-8",
        lambda record, target: write_csv(target, build_sheets(record, sheet)[0]),
        needs_details=sheet
        in (*COMPARISON_SHEETS, "ratings", "verdicts", "method", "agreement", "calibration", "corrected"),
    )


FORMATS = {
    "xlsx": Format(
        Message("Excel workbook"),
        Message(
            "The leaderboard with every item, rating and verdict, the method, intervals, agreement and calibration."
        ),
        "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
        _write_workbook,
    ),
    "html": Format(
        Message("Report"),
        Message("One web page with the tables and plots, which opens offline and can be sent by mail."),
        "text/html; charset=utf-8",
        _text_writer(render_report),
    ),
    "zip": Format(
        Message("Feedback for teams"),
        Message("A report for each team, which shows no other team's items."),
        "application/zip",
        write_feedback_reports,
    ),
    "csv": _csv_format("leaderboard"),
    "json": Format(
        Message("JSON"),
        Message("Every figure, unrounded, for your own scripts."),
        "application/json",
        _text_writer(lambda record: json.dumps(export_json(record), ensure_ascii=False, indent=1) + "\n"),
    ),
    "tex": Format(
        Message("LaTeX"),
        Message("The results table, for a paper."),
        "application/x-tex; charset=utf-8",
        _text_writer(to_latex),
        needs_details=False,
    ),
    "paper": Format(
        Message("Tables and plots for a paper"),
        Message("The data's statistics and every dimension as LaTeX, and each plot as SVG."),
        "application/zip",
        write_paper,
        needs_details=False,
        ending="zip",
    ),
    "md": Format(
        Message("Markdown"),
        Message("The results table, for a web site or a README."),
        "text/markdown; charset=utf-8",
        _text_writer(to_markdown),
        needs_details=False,
    ),
}


def find_format(suffix: str, sheet: str = "") -> Format:
    """`sheet` chooses which table a CSV file holds."""
    suffix = suffix.lower().removeprefix(".")
    if suffix not in FORMATS:
        endings = (f".{key}" for key, each in FORMATS.items() if not each.ending)
        raise InputError("An export's name must end in one of: %(known)s.", known=", ".join(endings))
    if sheet and (suffix != "csv" or sheet not in SHEETS):
        raise InputError("A sheet can be chosen only for CSV, and is one of: %(known)s.", known=", ".join(SHEETS))
    return _csv_format(sheet) if sheet else FORMATS[suffix]
