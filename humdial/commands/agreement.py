from collections import Counter, defaultdict
from dataclasses import asdict
from pathlib import Path
from statistics import fmean
from typing import Any

import click

from annotation.domain.monitoring.interpretations import EXPLANATIONS, VERDICTS
from annotation.domain.tables.choices import Choices
from annotation.domain.tables.reader import read_ratings
from annotation.domain.tables.rows import RatingRow
from annotation.domain.tables.scales import Scale
from annotation.domain.tables.summary import Group, explain_no_overlap, measure_groups
from annotation.maths.agreement import Agreement
from challenge.common.problems import InputError, Report
from humdial.table_options import report_reading, scale_option, table_options
from humdial.terminal import EXISTING_PATH, json_option, print_json, print_table
from scoring.maths.intervals import mean_interval


@click.command()
@click.argument("file", type=EXISTING_PATH)
@scale_option
@json_option
@table_options
def command(file: Path, scale: Scale | None, as_json: bool, choices: Choices) -> None:
    """Measure how far raters agree in a table or a release.

    FILE is CSV, TSV, XLSX or JSON with the columns rater, item and score, or one column per dimension or per rater.
    The columns system, language, dimension and kind are optional. Exports of webMUSHRA, MTurk, Label Studio and
    humdial are read as they stand.
    """
    # SciPy takes a second to load, which --help can do without.
    from scoring.domain.releases.audit import is_release, open_release, standing_ratings

    table = standing_ratings(open_release(file), file.name) if is_release(file) else read_ratings(file, choices=choices)
    report = Report(list(table.warnings))
    groups = measure_groups(table.rows, scale, report)
    if not groups:
        raise InputError("The table has only judges' scores. Agreement is measured between people.", file=file.name)
    explain_no_overlap(table, groups, report)
    reading = report_reading(table.layouts, report.warnings)
    if as_json:
        print_json({"groups": [_as_json(group) for group in groups], **reading})
        return
    for group in groups:
        _print_group(group)


def _as_json(group: Group) -> dict[str, Any]:
    return {
        "study": group.study or None,
        "language": group.language or None,
        "dimension": group.dimension,
        **asdict(group.agreement),
        "levels": group.labels or group.agreement.levels,
        "reading": group.agreement.reading,
        "systems": _systems(group),
    }


def _systems(group: Group) -> list[dict[str, Any]]:
    """Each system's plain mean, best first, with a 95% interval that allows for shared raters and items.

    Labels have no mean, so they are counted.
    """
    by_system: dict[str, list[RatingRow]] = defaultdict(list)
    for row in group.rows:
        if row.system:
            by_system[row.system].append(row)
    systems = []
    for system, rows in by_system.items():
        figures: dict[str, Any] = {"system": system, "ratings": len(rows), "mean": None, "low": None, "high": None}
        if group.labels:
            counts = Counter(row.score for row in rows)
            figures["labels"] = {label: counts[label] for label in group.labels}
        else:
            scores = [float(row.score) for row in rows]
            interval = mean_interval(scores, [row.unit for row in rows], [row.rater for row in rows])
            figures["mean"] = fmean(scores)
            figures["low"], figures["high"] = interval.bounds if interval else (None, None)
        systems.append(figures)
    return sorted(systems, key=lambda system: (-(system["mean"] or 0), system["system"]))


def _print_group(group: Group) -> None:
    found = group.agreement
    where = ", ".join(filter(None, [group.language, group.study]))
    title = f"{group.dimension} ({where})" if where else group.dimension
    size = (
        f"{found.ratings} ratings, {found.raters} raters, {found.clips} clips, {found.shared_clips} rated twice or more"
    )
    print_table([title, size], _label_figures(group) if group.labels else _figures(found))
    click.echo(f"{VERDICTS[found.reading]}. {EXPLANATIONS[found.reading]}\n")
    systems = _systems(group)
    if systems and group.labels:
        print_table(["System", *group.labels], [[each["system"], *each["labels"].values()] for each in systems])
        click.echo()
    elif systems:
        rows = [
            [each["system"], each["ratings"], _number(each["mean"]), _range(each["low"], each["high"])]
            for each in systems
        ]
        print_table(["System", "Ratings", "Mean", "95% interval"], rows)
        click.echo()


def _label_figures(group: Group) -> list[list[str]]:
    counts = [f"{label}: {count}" for label, count in zip(group.labels, group.agreement.histogram, strict=True)]
    return [
        ["Krippendorff's alpha, nominal", _number(group.agreement.alpha_nominal)],
        ["Exact agreement", _number(group.agreement.exact, ".1%")],
        ["Labels", "  ".join(counts)],
    ]


def _figures(found: Agreement) -> list[list[str]]:
    ordinal = _number(found.alpha_ordinal)
    if found.alpha_ordinal_range:
        ordinal += f" (95% interval {_range(*found.alpha_ordinal_range)})"
    iccs = {"1": found.icc_one_way, "2": found.icc_absolute, "3": found.icc_consistency}
    counts = [f"{level}: {count}" for level, count in zip(found.levels, found.histogram, strict=True) if count]
    return [
        ["Krippendorff's alpha, ordinal", ordinal],
        ["Krippendorff's alpha, interval", _number(found.alpha_interval)],
        ["Gwet's AC2, quadratic", _number(found.ac2_quadratic)],
        ["Exact agreement", _number(found.exact, ".1%")],
        ["Within one level", _number(found.within_one, ".1%")],
        *(
            [f"ICC({n},1), ICC({n},k)", f"{_number(icc.single)}, {_number(icc.average)}"]
            for n, icc in iccs.items()
            if icc
        ),
        [f"Scores, from {found.levels[0]} to {found.levels[-1]}", "  ".join(counts)],
    ]


def _number(value: float | None, style: str = "z.3f") -> str:
    return "undefined" if value is None else format(value, style)


def _range(low: float | None, high: float | None) -> str:
    return "undefined" if low is None else f"{_number(low)} to {_number(high)}"
