"""Results as text and as plain JSON, the same for pages, the command line, exports and the API."""

from decimal import Decimal
from typing import Any

from challenge.common.problems import Message
from challenge.protocol import Text
from scoring.aggregators.results import FINAL, OVERALL, Column, Results, Standing
from scoring.domain import archive_schema as schema
from scoring.maths.rounding import round_half_up

NO_VALUE = "–"


def format_value(value: float | None, column: Column) -> str:
    """Leaves out the unit, which belongs in the heading."""
    return NO_VALUE if value is None else f"{round_half_up(value, column.decimals):f}"


def format_change(value: float | None, column: Column) -> str:
    """With its sign, unless it is shown as zero."""
    if value is None or not round_value(value, column):
        return format_value(value and 0, column)
    return ("+" if value > 0 else "-") + format_value(abs(value), column)


def round_value(value: float | None, column: Column) -> float | None:
    """The value as the column shows it."""
    return None if value is None else float(round_half_up(value, column.decimals))


def leaderboard_json(results: Results) -> dict[str, Any]:
    return {"leaderboard": [_row(results, standing) for standing in results.standings]}


def _row(results: Results, standing: Standing) -> dict[str, Any]:
    columns = results.all_columns()

    def figure(key: str, scope: str) -> dict[str, Any]:
        return schema.FIGURE.write(standing.figure(key, scope), every_key=True)

    final, written = standing.figure(FINAL), schema.STANDING.write(standing)
    return {
        "team": standing.team,
        "status": standing.status,
        "final": standing.final,
        "rank": standing.rank,
        **{key: round_value(standing.figure(key).value, columns[key]) for key in results.summary_keys},
        "interval": None if final.low is None else [final.low, final.high],
        "rank_range": plain(standing.rank_range),
        "provisional": standing.provisional,
        "withheld": plain(standing.withheld),
        "penalties": standing.penalties,
        "outstanding": written["outstanding"],
        "figures": {
            scope: {column.key: figure(column.key, scope) for column in results.columns}
            for scope in [OVERALL, *results.languages]
        },
    }


def results_json(results: Results) -> dict[str, Any]:
    """Everything in the results. Our own words come out in English."""
    whole: dict[str, Any] = plain(schema.LEADERBOARD.write(results, every_key=True))
    return whole


def plain(value: Any) -> Any:
    """Turns messages, texts, decimals and tuples, at any depth, into JSON's own types."""
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, Message):
        return value.render()
    if isinstance(value, Text):
        return value.root
    if isinstance(value, Decimal):
        return float(value)
    if isinstance(value, dict):
        return {key: plain(each) for key, each in value.items()}
    return [plain(each) for each in value]
