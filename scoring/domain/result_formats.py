"""Results as text and as plain JSON, the same for pages, the command line, exports and the API."""

from contextlib import nullcontext
from dataclasses import fields, is_dataclass
from decimal import Decimal
from typing import Any

from django.utils import translation

from challenge.common.problems import Message
from challenge.protocol import Text
from challenge.ui.tags.text import say
from scoring.aggregators.results import FINAL, OVERALL, Column, Label, Results, Standing
from scoring.maths.rounding import round_half_up

NO_VALUE = "–"


def label_text(label: Label | None, language: str | None = None) -> str:
    """In the given language, or else the reader's."""
    with translation.override(language) if language else nullcontext():
        return say(label)


def format_value(value: float | None, column: Column) -> str:
    """Without the unit, which belongs in the heading."""
    return NO_VALUE if value is None else f"{round_half_up(value, column.decimals):f}"


def leaderboard_json(results: Results) -> dict[str, Any]:
    return {"leaderboard": [_row(results, standing) for standing in results.standings]}


def _row(results: Results, standing: Standing) -> dict[str, Any]:
    columns = results.all_columns()

    def rounded(key: str) -> float | None:
        value = standing.figure(key).value
        return None if value is None else float(round_half_up(value, columns[key].decimals))

    final = standing.figure(FINAL)
    return {
        "team": standing.team,
        "status": standing.status,
        "final": standing.final,
        "rank": standing.rank,
        **{key: rounded(key) for key in results.summary_keys},
        "interval": None if final.low is None else [final.low, final.high],
        "rank_range": plain(standing.rank_range),
        "provisional": standing.provisional,
        "withheld": plain(standing.withheld),
        "penalties": standing.penalties,
        "outstanding": plain(standing.outstanding),
        "figures": {
            scope: {column.key: plain(standing.figure(column.key, scope)) for column in results.columns}
            for scope in [OVERALL, *results.languages]
        },
    }


def results_json(results: Results) -> dict[str, Any]:
    """Everything in the results. Our own words come out in English."""
    whole: dict[str, Any] = plain(results)
    return whole


def plain(value: Any) -> Any:
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, Message):
        return value.render()
    if isinstance(value, Text):
        return value.root
    if isinstance(value, Decimal):
        return float(value)
    if is_dataclass(value):
        return {field.name: plain(getattr(value, field.name)) for field in fields(value)}
    if isinstance(value, dict):
        return {key: plain(each) for key, each in value.items()}
    return [plain(each) for each in value]
