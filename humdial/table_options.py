"""The options by which `agreement`, `calibrate` and `import ratings` are told how to read a table."""

import re
from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any

import click

from annotation.domain.tables.choices import ROLES
from annotation.domain.tables.layout import Layout
from challenge.common.problems import Problem
from humdial.library.arguments import ArgumentError
from humdial.library.rating_tables import TableOptions
from humdial.terminal import print_problems

Command = Callable[..., None]

_OPTIONS = [
    *(click.option(f"--{role}-column", metavar="HEADING", help=f"The column of the {role}.") for role in ROLES),
    click.option(
        "--score-column",
        multiple=True,
        metavar="HEADING[=DIMENSION]",
        help="A column of scores. Repeat it for each; no others are then read.",
    ),
    click.option("--ignore-column", multiple=True, metavar="HEADING", help="A column that is not to be used."),
    click.option("--missing", multiple=True, metavar="CODE", help="A value that stands for no score, such as -99."),
    click.option("--labels", is_flag=True, help="The scores are labels with no order, even those that are numbers."),
    click.option("--exact-names", is_flag=True, help="Systems whose names differ only in case or width are different."),
    click.option("--judge", multiple=True, metavar="NAME", help="A rater who is a judge, where no column says so."),
]


def table_options(command: Command) -> Command:
    """Gives the command one argument, `options`, in place of all these options."""

    @wraps(command)
    def with_options(**given: Any) -> None:
        options = {name: given.pop(name) for name in TableOptions.__optional_keys__}
        try:
            command(options=options, **given)
        except ArgumentError as error:
            raise click.UsageError(str(error)) from None

    decorated: Command = with_options
    for option in reversed(_OPTIONS):
        decorated = option(decorated)
    return decorated


def _parse_scale(context: click.Context, parameter: click.Parameter, text: str | None) -> tuple[int, int] | None:
    if text is None:
        return None
    ends = re.fullmatch(r"(-?\d{1,6})(?:-|\.\.)(-?\d{1,6})", text)
    if ends is None or int(ends[1]) >= int(ends[2]):
        raise click.BadParameter("write it as LOWEST-HIGHEST, such as 1-5")
    return int(ends[1]), int(ends[2])


scale_option = click.option(
    "--scale", metavar="LOW-HIGH", callback=_parse_scale, help="By default it is guessed from the scores."
)


def print_columns(summary: object) -> None:
    click.echo(" ".join("".join(c if c.isprintable() else " " for c in str(summary)).split()), err=True)


def report_reading(layouts: Sequence[Layout], warnings: Sequence[Problem]) -> None:
    """Prints which column was taken for what, and the warnings."""
    for layout in layouts:
        print_columns(layout.summary)
    print_problems(warnings)
