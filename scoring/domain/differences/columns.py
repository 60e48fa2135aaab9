"""What a column rests on, and which columns are compared."""

from collections.abc import Sequence

from challenge.common.problems import InputError
from challenge.protocol import Protocol
from scoring.aggregators.duplex.columns import SUCCESS
from scoring.aggregators.results import Column, Results, Standing
from scoring.domain.duplex.protocols import has_anchors


def parts_of(column: Column, results: Results) -> list[Column]:
    """The columns whose item values it is made of. A final has none of its own."""
    return [column] if column.dimensions else [each for each in results.columns if each.weight]


def sources_of(column: Column, results: Results, protocol: Protocol) -> set[str]:
    """Who scores it: any of judge, raters and scorer."""
    scored_by = {dimension.key: dimension.scored_by for dimension in protocol.dimensions}
    sources: set[str] = set()
    for part in parts_of(column, results):
        sources.update(scored_by.get(key, "scorer") for key in part.dimensions)
        # In Equation 2, success follows from the judge's label.
        labelled = has_anchors(protocol) and SUCCESS in part.dimensions
        if labelled and any(task.judge for task in protocol.tasks if not part.tasks or task.key in part.tasks):
            sources.add("judge")
    return sources


def find_columns(results: Results, keys: Sequence[str]) -> list[Column]:
    known = results.all_columns()
    folded = {key.casefold(): column for key, column in known.items()}
    columns = {}
    for key in keys:
        column = known.get(key) or folded.get(key.casefold())
        if column is None:
            listed = ", ".join(dict.fromkeys([*(each.key for each in results.columns), *known]))
            raise InputError("There is no column “%(name)s”. There are: %(known)s.", name=key, known=listed)
        columns[column.key] = column
    return list(columns.values())


def main_columns(results: Results, protocol: Protocol, sides: Sequence[Standing], scope: str) -> list[Column]:
    """Those of the short leaderboard. Where nobody rated either side, a rated column gives way to its other parts."""
    names = {side.team for side in sides}
    rated = any(value.ratings for value in results.items if value.team in names)
    unrated = {c.key for c in results.columns if not rated and "raters" in sources_of(c, results, protocol)}

    def is_score(column: Column) -> bool:
        return bool(column.dimensions) or column.better != "neither"

    def has_items(column: Column) -> bool:
        figures = [side.figure(column.key, scope) for side in sides]
        return any(figure.count or figure.outstanding for figure in figures)

    return [
        column
        for column in results.columns
        if (column.headline or column.part_of in unrated) and column.key not in unrated
        if is_score(column) and has_items(column)
    ]
