"""The tables of an XLSX or CSV export. Their names and headings are the same in every language, for scripts' sake."""

import json
from collections.abc import Callable, Iterator
from typing import Any

from challenge.common.tables.writer import Cell, Sheet
from challenge.ui.tags.text import say
from scoring.aggregators.results import FINAL, OVERALL, Column, Figure, ItemValue, Standing
from scoring.aggregators.snapshot import Verdict
from scoring.domain.audit.corrected_formats import corrected_sheets
from scoring.domain.audit.rows import judges_verdicts
from scoring.domain.audit.sheets import calibration_sheets, corrected_scores_sheet
from scoring.domain.comparisons.formats import answers_sheet, pairs_sheet, strengths_sheet
from scoring.domain.exports.method import describe_method
from scoring.domain.exports.record import Record
from scoring.domain.result_formats import round_value

Rows = Iterator[list[Cell]]


def leaderboard(record: Record) -> list[Sheet]:
    results = record.results
    columns = [column for column in results.columns if column.key != FINAL]
    ranking = ["final", "rank", "final_low", "final_high", "best_rank", "worst_rank"] if results.has_final else []
    warnings = [say(note.message) for note in results.notes if note.warning]

    def row(standing: Standing) -> list[Cell]:
        cells: list[Cell] = [standing.team, standing.status]
        if results.has_final:
            final, column = standing.figure(FINAL), results.columns[0]
            cells += [standing.final, standing.rank, round_value(final.low, column), round_value(final.high, column)]
            cells += standing.rank_range or [None, None]
        cells += [round_value(standing.figure(column.key).value, column) for column in columns]
        note = " ".join([say(standing.withheld), *warnings]).strip()
        return [*cells, sum(standing.penalties.values()), standing.unscored, note]

    header = ["team", "status", *ranking, *(column.key for column in columns), "faults", "unscored", "note"]
    return [Sheet("Leaderboard", header, map(row, results.standings))]


def by_language(record: Record) -> list[Sheet]:
    columns = record.results.columns
    rows: Rows = (
        [standing.team, language, *(round_value(standing.figure(c.key, language).value, c) for c in columns)]
        for standing in record.results.standings
        for language in record.results.languages
    )
    return [Sheet("By language", ["team", "language", *(column.key for column in columns)], rows)]


def by_item(record: Record) -> list[Sheet]:
    sources = {dimension.key: dimension.scored_by for dimension in record.protocol.dimensions}

    def row(v: ItemValue) -> list[Cell]:
        value: list[Cell] = [v.dimension, v.value, sources.get(v.dimension)]
        return [v.team, *_place(v.item), *value, v.ratings, v.fault, v.outstanding, v.excluded]

    header = ["team", "language", "task", "item", "dimension", "value", "scored_by", "ratings", "penalty", "unscored"]
    return [Sheet("By item", [*header, "excluded"], map(row, record.results.items))]


def ratings(record: Record) -> list[Sheet]:
    """`levels` gives the scale, so that `agreement` and `calibrate` need no protocol to read this sheet."""
    levels = {dimension.key: _cell(dimension.values) for dimension in record.protocol.dimensions}

    def rows() -> Rows:
        for rating in record.snapshot.ratings:
            language, task, key = _place(rating.item)
            details = rating.details or {}
            why = (details.get("exclusion") or details).get("reason")
            given: list[Cell] = [rating.rater, rating.team, key, language, rating.dimension, rating.score, task]
            standing: list[Cell] = [rating.study, rating.kind, rating.counts, rating.excluded, why]
            yield [*given, *standing, details.get("time"), levels.get(rating.dimension)]

    header = ["rater", "system", "item", "language", "dimension", "score", "task", "study", "assignment", "counts"]
    return [Sheet("Ratings", [*header, "excluded", "reason", "time", "levels"], rows())]


def verdicts(record: Record) -> list[Sheet]:
    """`audited`, `length` and `wanted` are what `calibrate` needs to repeat the audit from this sheet."""
    protocol, snapshot = record.protocol, record.snapshot
    judged = {dimension.key for dimension in protocol.dimensions_of(scored_by="judge")}
    dimensions = {dimension.key: dimension for dimension in protocol.dimensions}
    faults = {(response.team, response.item): response.faults for response in snapshot.responses}
    successes = {task.key: task.options.get("success") for task in protocol.tasks}
    in_audit = set(map(id, judges_verdicts(snapshot).values()))

    def is_audited(verdict: Verdict, key: str) -> bool:
        found = faults.get((verdict.team, verdict.item), ())
        return id(verdict) in in_audit and key in dimensions and not (found and dimensions[key].is_penalised(found))

    def rows() -> Rows:
        for verdict in snapshot.verdicts:
            language, task, key = _place(verdict.item)
            details = verdict.details or {}
            origin = [verdict.judge, details.get("model"), verdict.source, verdict.repeat, verdict.status]
            withdrawn = details.get("withdrawal", {}).get("reason")
            scores: dict[str, Any] = verdict.scores or {"": None}
            for dimension, score in scores.items():
                reason = (
                    details.get("reasons", {}).get(dimension) or say(details.get("problem")) or details.get("comment")
                )
                given = [verdict.team, language, task, key, dimension, score, verdict.official and dimension in judged]
                wanted = _cell(successes.get(task)) if isinstance(score, str) else None
                audit = [is_audited(verdict, dimension), verdict.length, wanted]
                yield [*given, reason, *origin, details.get("time"), *audit, withdrawn]

    header = ["team", "language", "task", "item", "dimension", "score", "counts", "reason"]
    header += ["judge", "model", "source", "repeat", "status", "time", "audited", "length", "wanted", "why_withdrawn"]
    return [Sheet("Verdicts", header, rows())]


def method(record: Record) -> list[Sheet]:
    return [Sheet("Method", ["name", "value"], describe_method(record))]


def intervals(record: Record) -> list[Sheet]:
    """Every figure, unrounded: those of the leaderboard, and those of the tables beside it."""

    def rows(table: str, team: str, figures: dict[str, dict[str, Figure]], columns: list[Column]) -> Rows:
        for scope in [OVERALL, *record.results.languages]:
            for column in columns:
                if figure := figures.get(scope, {}).get(column.key):
                    counts = [figure.count, figure.ratings, figure.penalised, figure.outstanding]
                    name: list[Cell] = [table, team, scope, column.key, say(column.title), column.unit]
                    yield [*name, figure.value, figure.low, figure.high, *counts]

    def all_rows() -> Rows:
        for standing in record.results.standings:
            yield from rows("leaderboard", standing.team, standing.figures, record.results.columns)
        for table in record.results.tables:
            for team, figures in table.figures.items():
                yield from rows(table.key, team, figures, table.columns)

    header = ["table", "team", "language", "column", "title", "unit", "value", "low", "high"]
    return [Sheet("Intervals", [*header, "items", "ratings", "penalised", "unscored"], all_rows())]


def differences(record: Record) -> list[Sheet]:
    rows: Rows = ([d.first, d.second, d.value, d.low, d.high, d.p_value, d.clear] for d in record.results.differences)
    return [Sheet("Differences", ["first", "second", "difference", "low", "high", "p_value", "clear"], rows)]


def agreement(record: Record) -> list[Sheet]:
    header = ["study", "language", "dimension", "ratings", "raters", "clips", "shared_clips", "alpha_ordinal"]
    header += ["alpha_interval", "alpha_nominal", "ac2_quadratic", "exact", "within_one", "levels", "histogram"]
    iccs = ["icc_one_way", "icc_absolute", "icc_consistency"]
    groups = (group.as_json() for group in record.agreements)
    rows: Rows = (
        [*(_cell(group[name]) for name in header), *(group[name] and group[name]["single"] for name in iccs)]
        for group in groups
    )
    return [Sheet("Agreement", [*header, *iccs], rows)]


def calibration(record: Record) -> list[Sheet]:
    return calibration_sheets(record.calibrations)


def corrected(record: Record) -> list[Sheet]:
    return [*corrected_sheets(record.results, record.corrected), corrected_scores_sheet(record.calibrations)]


# These are about scores that a reply gets by itself.
SCORE_SHEETS = ("by-item", "ratings", "verdicts", "agreement", "calibration", "corrected")
COMPARISON_SHEETS: dict[str, Callable[[Record], list[Sheet]]] = {
    "strengths": lambda record: [strengths_sheet(record.comparisons)],
    "pairs": lambda record: [pairs_sheet(record.comparisons)],
    "comparisons": lambda record: [answers_sheet(record.snapshot.comparisons)],
}
SHEETS: dict[str, Callable[[Record], list[Sheet]]] = {
    "leaderboard": leaderboard,
    "by-language": by_language,
    "by-item": by_item,
    "ratings": ratings,
    "verdicts": verdicts,
    "method": method,
    "intervals": intervals,
    "differences": differences,
    "agreement": agreement,
    "calibration": calibration,
    "corrected": corrected,
    **COMPARISON_SHEETS,
}


def build_sheets(record: Record, name: str) -> list[Sheet]:
    """A sheet may be passed on alone, so each one says whether its data is simulated or its voices synthetic."""
    sheets = SHEETS[name](record)
    marks = {mark: True for mark in ("simulated", "synthetic") if getattr(record.snapshot, mark)}
    if not marks:
        return sheets
    return [Sheet(s.title, [*s.header, *marks], ([*row, *marks.values()] for row in s.rows)) for s in sheets]


def _place(item: str) -> list[str]:
    return item.split("/", 2)


def _cell(value: Any) -> Cell:
    return json.dumps(value, ensure_ascii=False) if isinstance(value, list) else value
