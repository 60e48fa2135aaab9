from pathlib import Path
from typing import TYPE_CHECKING

import click

import humdial
from annotation.domain.monitoring.interpretations import EXPLANATIONS, VERDICTS
from annotation.domain.tables.scales import Scale
from annotation.maths.agreement import Agreement
from humdial.library.rating_tables import TableOptions
from humdial.table_options import report_reading, scale_option, table_options
from humdial.terminal import EXISTING_PATH, json_option, print_json, print_table

if TYPE_CHECKING:
    from humdial.library.agreement import GroupAgreement


@click.command()
@click.argument("file", type=EXISTING_PATH)
@scale_option
@json_option
@table_options
def command(file: Path, scale: Scale | None, as_json: bool, options: TableOptions) -> None:
    """Measure how far raters agree in a table or a release.

    FILE is CSV, TSV, XLSX or JSON with the columns rater, item and score, or one column per dimension or per rater.
    The columns system, language, dimension and kind are optional. Exports of webMUSHRA, MTurk, Label Studio and
    humdial are read as they stand.
    """
    result = humdial.agreement(file, scale=scale, **options)
    report_reading(result.columns, result.warnings)
    if as_json:
        print_json(result.as_json())
        return
    for group in result.groups:
        _print_group(group)


def _print_group(group: "GroupAgreement") -> None:
    where = ", ".join(filter(None, [group.language, group.study]))
    title = f"{group.dimension} ({where})" if where else group.dimension
    size = (
        f"{group.ratings} ratings, {group.raters} raters, {group.clips} clips, {group.shared_clips} rated twice or more"
    )
    print_table([title, size], _label_figures(group) if group.labels else _figures(group))
    click.echo(f"{VERDICTS[group.reading]}. {EXPLANATIONS[group.reading]}\n")
    if not group.systems:
        return
    if group.labels:
        print_table(["System", *group.labels], [[each.system, *each.labels.values()] for each in group.systems])
    else:
        rows = [[each.system, each.ratings, _number(each.mean), _range(each.low, each.high)] for each in group.systems]
        print_table(["System", "Ratings", "Mean", "95% interval"], rows)
    click.echo()


def _label_figures(group: "GroupAgreement") -> list[list[str]]:
    counts = [f"{label}: {count}" for label, count in zip(group.labels, group.histogram, strict=True)]
    return [
        ["Krippendorff's alpha, nominal", _number(group.alpha_nominal)],
        ["Exact agreement", _number(group.exact, ".1%")],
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
