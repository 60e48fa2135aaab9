"""What a user says about a table, where its headings and values leave doubt."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from annotation.domain.tables.cells import parse_score
from challenge.common.names import fold
from challenge.common.problems import InputError
from challenge.common.tables.reader import is_blank

ROLES = ("rater", "system", "item", "language", "task", "dimension", "kind")
SCORE = "score"
IGNORE = "ignore"


@dataclass(frozen=True)
class Choices:
    # By heading: one of ROLES, "ignore", "score", or "score:" and the name of a dimension.
    columns: Mapping[str, str] = field(default_factory=dict)
    missing: tuple[str, ...] = ()  # codes that stand for no score
    labels: bool = False  # even numbers are labels with no order
    exact_names: bool = False  # `Aurora` and `aurora` are two systems
    judges: tuple[str, ...] = ()  # the raters who are judges, where no column says so
    find_dimension: Callable[[str], str | None] | None = None  # a challenge's own dimensions, by any of their names

    def uses_in(self, header: list[str]) -> dict[int, str]:
        """The chosen use of each column. Case and width count only where two headings differ in nothing else."""
        folded = [fold(heading) for heading in header]
        loose = {fold(name): use for name, use in self.columns.items() if name not in header}
        uses = (self.columns.get(heading) or loose.get(name) for heading, name in zip(header, folded, strict=True))
        return {index: use for index, use in enumerate(uses) if use}

    def is_missing(self, text: str) -> bool:
        return is_blank(text) or self.is_code(text)

    def is_code(self, text: str) -> bool:
        return bool(self.missing) and _value(text) in self._codes

    @cached_property
    def _codes(self) -> set[float | str]:
        return {_value(code) for code in self.missing}


def check_columns(columns: Any) -> dict[str, str]:
    """Checks that `columns` maps each heading to a known use."""
    known = (*ROLES, SCORE, IGNORE)
    if not isinstance(columns, dict) or not all(
        isinstance(use, str) and (use in known or use.startswith(f"{SCORE}:")) for use in columns.values()
    ):
        raise InputError("Give each heading one of: %(known)s.", known=", ".join([*known, f"{SCORE}:DIMENSION"]))
    return columns


def _value(text: str) -> float | str:
    """The form in which codes are compared, so that `-99` and `-99.0` are the same."""
    number = parse_score(text)
    return fold(text) if number is None else number
