import re
from collections import defaultdict
from dataclasses import asdict
from pathlib import Path
from statistics import fmean
from typing import Any

import click

from annotation.maths.agreement import Agreement
from annotation.monitoring.readings import EXPLANATIONS, VERDICTS
from annotation.ratingtables.reading import RatingRow, read_ratings
from annotation.ratingtables.summary import Group, measure_groups
from challenge.problems import InputError
from humdial.terminal import EXISTING_FILE, json_option, print_json, print_problems, print_table
from scoring.maths.intervals import mean_interval


def _parse_scale(context: click.Context, parameter: click.Parameter, text: str | None) -> tuple[int, int] | None:
    if text is None:
        return None
    ends = re.fullmatch(r"(-?\d{1,6})(?:-|\.\.)(-?\d{1,6})", text)
    if ends is None or int(ends[1]) >= int(ends[2]):
        raise click.BadParameter("write it as LOWEST-HIGHEST, such as 1-5")
    return int(ends[1]), int(ends[2])


@click.command()
@click.argument("file", type=EXISTING_FILE)
@click.option(
    "--scale",
    metavar="LOW-HIGH",
    callback=_parse_scale,
    help="By default, the smallest usual scale that fits, from 1-5.",
)
@json_option
def command(file: Path, scale: tuple[int, int] | None, as_json: bool) -> None:
    """Measure how far raters agree in a CSV, TSV or XLSX table.

    It needs the columns rater, item and score, or one column per dimension or per rater. The columns system,
    language, dimension and kind are optional.
    """
    table = read_ratings(file)
    print_problems(table.warnings)
    groups = measure_groups(table.rows, scale)
    if not groups:
        raise InputError("The table has only judges' scores. Agreement is measured between people.", file=file.name)
    if as_json:
        print_json({"groups": [_as_json(group) for group in groups]})
        return
    for group in groups:
        _print_group(group)


def _as_json(group: Group) -> dict[str, Any]:
    return {
        "language": group.language or None,
        "dimension": group.dimension,
        **asdict(group.agreement),
        "reading": group.agreement.reading,
        "systems": _systems(group),
    }


def _systems(group: Group) -> list[dict[str, Any]]:
    """Each system's plain mean, best first, with a 95% interval that allows for shared raters and items."""
    by_system: dict[str, list[RatingRow]] = defaultdict(list)
    for row in group.rows:
        if row.system:
            by_system[row.system].append(row)
    systems = []
    for system, rows in by_system.items():
        scores = [row.score for row in rows]
        interval = mean_interval(scores, [(row.task, row.item) for row in rows], [row.rater for row in rows])
        low, high = interval.bounds if interval else (None, None)
        systems.append({"system": system, "ratings": len(rows), "mean": fmean(scores), "low": low, "high": high})
    return sorted(systems, key=lambda system: (-system["mean"], system["system"]))


def _print_group(group: Group) -> None:
    found = group.agreement
    title = f"{group.dimension} ({group.language})" if group.language else group.dimension
    size = (
        f"{found.ratings} ratings, {found.raters} raters, {found.clips} clips, {found.shared_clips} rated twice or more"
    )
    print_table([title, size], _figures(found))
    click.echo(f"{VERDICTS[found.reading]}. {EXPLANATIONS[found.reading]}\n")
    if systems := _systems(group):
        rows = [
            [each["system"], each["ratings"], _number(each["mean"]), _range(each["low"], each["high"])]
            for each in systems
        ]
        print_table(["System", "Ratings", "Mean", "95% interval"], rows)
        click.echo()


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
