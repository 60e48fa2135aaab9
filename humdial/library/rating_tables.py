"""What the functions on tables of ratings share: options under the command line's names, and the shape of a result."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Generic, Protocol, TypedDict, TypeVar

from annotation.domain.tables.choices import IGNORE, ROLES, SCORE, Choices
from annotation.domain.tables.layout import Layout
from annotation.domain.tables.scales import Scale
from challenge.common.problems import Problem
from humdial.library.arguments import ArgumentError


class TableOptions(TypedDict, total=False):
    rater_column: str | None
    system_column: str | None
    item_column: str | None
    language_column: str | None
    task_column: str | None
    dimension_column: str | None
    kind_column: str | None
    score_column: str | Iterable[str]  # Each is HEADING or HEADING=DIMENSION.
    ignore_column: str | Iterable[str]
    missing: str | float | Iterable[str | float]  # These values stand for no score.
    labels: bool  # Even numbers are labels with no order.
    exact_names: bool  # `Aurora` and `aurora` are two systems.
    judge: str | Iterable[str]  # These raters are judges.


class _HasJson(Protocol):
    def as_json(self) -> dict[str, Any]: ...


Group = TypeVar("Group", bound=_HasJson)


@dataclass(frozen=True)
class TableResult(Generic[Group]):
    groups: list[Group]
    columns: list[Layout] = field(repr=False)  # For each table, which column was taken for what.
    warnings: list[Problem]

    def as_json(self) -> dict[str, Any]:
        return {
            "groups": [group.as_json() for group in self.groups],
            "columns": [layout.as_json() for layout in self.columns],
            "warnings": list(map(str, self.warnings)),
        }


def read_options(options: TableOptions) -> Choices:
    if unknown := sorted(options.keys() - TableOptions.__optional_keys__):
        raise TypeError(f"got an unexpected keyword argument {unknown[0]!r}")
    uses = [(str(heading), role) for role in ROLES if (heading := options.get(f"{role}_column"))]
    uses += [(heading, IGNORE) for heading in _texts(options.get("ignore_column"))]
    uses += map(_score_use, _texts(options.get("score_column")))
    if len(dict(uses)) < len(set(uses)):
        raise ArgumentError("A column can have only one use.")
    return Choices(
        columns=dict(uses),
        missing=_texts(options.get("missing")),
        labels=options.get("labels", False),
        exact_names=options.get("exact_names", False),
        judges=_texts(options.get("judge")),
    )


def check_scale(scale: Scale | None) -> None:
    match scale:
        case None:
            return
        case (int(lowest), int(highest)) if lowest < highest:
            return
    raise ArgumentError("Give the scale as two whole numbers, the lowest first, such as (1, 5).")


def _texts(given: object) -> tuple[str, ...]:
    """An option that can be repeated takes one value or several."""
    if given is None:
        return ()
    return tuple(map(str, given if isinstance(given, Iterable) and not isinstance(given, str) else [given]))


def _score_use(text: str) -> tuple[str, str]:
    """The `=` in a heading such as `Quality (1=bad)` names no dimension."""
    named = re.fullmatch(r"(.+)=([^=()\[\]]+)", text)
    return (named[1], f"{SCORE}:{named[2]}") if named else (text, SCORE)
