"""Decides what each response scores on each dimension, and lays the scores out in arrays."""

import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from challenge.protocol import Dimension, Protocol
from scoring.aggregators.results import Column, ItemValue
from scoring.aggregators.snapshot import ELIMINATED, Item, Response, Snapshot
from scoring.aggregators.team_ratings import Rated, TeamRatings
from scoring.maths.intervals import NO_RATER, Floats, Ids, number

Mask = NDArray[np.bool_]
NOTHING: Mapping[str, Any] = {}


class ItemIndex:
    """The test set's items by position, and which of them a column takes."""

    def __init__(self, protocol: Protocol, items: list[Item]) -> None:
        self.protocol, self.items = protocol, items
        self.dialogues = number([(i.language, i.task, str(i.tags.get("dialogue", i.id))) for i in items])
        languages = np.array([item.language for item in items], dtype=str)
        self.languages: dict[str, Mask] = {code: languages == code for code in np.unique(languages).tolist()}
        self._tasks = np.array([item.task for item in items], dtype=str)
        self._chosen: dict[Hashable, Mask] = {}

    def select(self, column: Column, dimension: str, language: str | None) -> Mask:
        """The items that a column takes from one dimension, in one language or in all."""
        name = selection_of(column, dimension, language)
        if name not in self._chosen:
            tasks = self.protocol.dimension(dimension).tasks
            chosen = np.isin(self._tasks, [task for task in tasks if not column.tasks or task in column.tasks])
            if language:
                chosen &= self.languages.get(language, False)
            for tag, values in column.tags.items():
                chosen &= np.array([item.tags.get(tag) in values for item in self.items], dtype=bool)
            self._chosen[name] = chosen
        return self._chosen[name]


def selection_of(column: Column, dimension: str, language: str | None) -> Hashable:
    """Equal for columns that take the same items."""
    return dimension, language, column.tasks, *column.tags.items()


@dataclass(frozen=True)
class Scores:
    """One team on one dimension. `values`, `items` and `raters` have an entry for each score, masks one an item."""

    team: str
    dimension: Dimension
    index: ItemIndex
    answered: Ids  # the items that it has a response to; the scores follow this order
    faults: dict[int, str]  # the one that is penalised, by item
    values: Floats  # a label is its position among the dimension's levels
    items: Ids
    raters: Ids
    penalised: Mask
    outstanding: Mask
    excluded: Mask

    def adding(self, values: Floats, items: Ids, raters: Ids) -> "Scores":
        places = np.zeros(len(self.penalised), dtype=np.min_scalar_type(len(self.answered)))  # Short ones sort fastest.
        places[self.answered] = np.arange(len(self.answered))
        items = np.concatenate([self.items, items])
        order = np.argsort(places[items], kind="stable")
        values, raters = np.concatenate([self.values, values]), np.concatenate([self.raters, raters])
        return replace(self, values=values[order], items=items[order], raters=raters[order])

    def with_ratings(self, rated: Rated, excluded: Sequence[int]) -> "Scores":
        """These scores must hold no ratings yet. A response that is penalised takes none."""
        wanted, waiting = self.outstanding[rated.items], self.outstanding.copy()
        waiting[rated.items] = False
        left_out = np.zeros_like(waiting)
        left_out[excluded] = True
        scores = self.adding(rated.values[wanted], rated.items[wanted], rated.raters[wanted])
        return replace(scores, outstanding=waiting & ~left_out, excluded=waiting & left_out)

    @cached_property
    def ratings_by_item(self) -> Ids:
        return np.bincount(self.items[self.raters != NO_RATER], minlength=len(self.penalised))

    @cached_property
    def item_values(self) -> list[ItemValue]:
        labels = self.dimension.values if self.dimension.is_labels else None
        values, team, key, items = self.values.tolist(), self.team, self.dimension.key, self.index.items
        sizes = np.bincount(self.items, minlength=len(items))
        columns = (
            each[self.answered].tolist() for each in (sizes, self.ratings_by_item, self.outstanding, self.excluded)
        )
        found, end = [], 0
        for item, size, ratings, outstanding, excluded in zip(self.answered.tolist(), *columns, strict=True):
            own, end, value = values[end : end + size], end + size, None
            if own:
                value = labels[int(Counter(own).most_common(1)[0][0])] if labels else math.fsum(own) / size
            fault = self.faults.get(item, "")
            found.append(ItemValue(team, items[item].id, key, value, ratings, fault, outstanding, excluded))
        return found


def lay_out_scores(index: ItemIndex, snapshot: Snapshot) -> dict[str, dict[str, Scores]]:
    """By team, then by dimension, as if nothing were rated yet."""
    positions = {item.id: position for position, item in enumerate(index.items)}
    tasks = {item.id: item.task for item in index.items}
    by_task: dict[tuple[str, str], list[Response]] = defaultdict(list)
    for response in snapshot.responses:
        by_task[response.team, tasks[response.item]].append(response)
    found = {"scorer": snapshot.measured_values(), "judge": snapshot.official_scores(), "raters": {}}
    # For these, no score is owed where none was found.
    skipped = {(v.team, v.item) for v in snapshot.verdicts if v.status == "skipped" and v.official}
    settled = {"scorer": found["scorer"].keys(), "judge": skipped, "raters": set()}

    laid_out: dict[str, dict[str, Scores]] = {team.name: {} for team in snapshot.teams}
    for team in snapshot.teams:
        alike: dict[tuple[str, ...], list[Dimension]] = defaultdict(list)
        for dimension in index.protocol.dimensions:
            source: str = dimension.scored_by if dimension.scored_by in found else "judge"
            unrated = team.status == ELIMINATED and source == "raters"
            alike[source, *([] if unrated else dimension.tasks)].append(dimension)
        for (source, *own_tasks), dimensions in alike.items():
            responses = [response for task in own_tasks for response in by_task[team.name, task]]
            keys = [(team.name, response.item) for response in responses]
            replies = _Replies(
                team.name,
                np.array([positions[response.item] for response in responses], dtype=np.int64),
                {positions[response.item]: response.faults for response in responses if response.faults},
                [found[source].get(key, NOTHING) for key in keys] if found[source] else [],
                np.fromiter(map(settled[source].__contains__, keys), bool, len(keys)),
            )
            laid_out[team.name] |= {dimension.key: _lay_out(index, dimension, replies) for dimension in dimensions}
    return laid_out


def add_ratings(scores: dict[str, Scores], ratings: TeamRatings) -> dict[str, Scores]:
    return scores | {
        key: scores[key].with_ratings(each, ratings.excluded) for key, each in ratings.by_dimension.items()
    }


@dataclass(frozen=True)
class _Replies:
    """One team's responses on some tasks, with what one source has found in them."""

    team: str
    answered: Ids
    faults: dict[int, tuple[str, ...]]  # by item
    found: list[Mapping[str, Any]]  # for each response; empty where the source has found nothing at all
    settled: Mask  # for each response


def _lay_out(index: ItemIndex, dimension: Dimension, replies: _Replies) -> Scores:
    labels, key = dimension.values if dimension.is_labels else None, dimension.key
    values, rows = _flatten([each.get(key) for each in replies.found], labels)
    items = replies.answered[rows]
    penalising = {item: [f for f in faults if dimension.is_penalised([f])] for item, faults in replies.faults.items()}
    faults = {item: own[0] for item, own in penalising.items() if own}
    penalised, outstanding, excluded = np.zeros((3, len(index.items)), dtype=bool)
    outstanding[replies.answered] = ~replies.settled
    outstanding[items] = False
    raters = np.full(len(items), NO_RATER)
    scores = Scores(
        replies.team,
        dimension,
        index,
        replies.answered,
        faults,
        values,
        items,
        raters,
        penalised,
        outstanding,
        excluded,
    )
    if not faults:
        return scores

    penalised[list(faults)], outstanding[list(faults)] = True, False
    overridden = penalised.copy()
    if dimension.scored_by == "scorer":  # A scorer sees the faults itself, so what it measured stands.
        overridden[items] = False
    kept = ~overridden[items]
    penalties, rows = _flatten([dimension.penalty_score] * int(overridden.sum()), labels)
    scores = replace(scores, values=values[kept], items=items[kept], raters=raters[kept])
    return scores.adding(penalties, np.flatnonzero(overridden)[rows], np.full(len(rows), NO_RATER))


def _flatten(found: list[Any], labels: list[str] | None) -> tuple[Floats, Ids]:
    """The usable scores, and for each its place in `found`."""
    if not labels and set(map(type, found)) <= {int, float, type(None)}:
        numbers = np.array(found, dtype=np.float64)
        rows = np.flatnonzero(np.isfinite(numbers))
        return numbers[rows], rows
    usable = [_usable(each, labels) for each in found]
    values = [labels.index(value) if labels else value for each in usable for value in each]
    return np.array(values, dtype=np.float64), np.repeat(np.arange(len(found)), list(map(len, usable)) or 0)


def _usable(value: Any, labels: list[str] | None) -> list[Any]:
    if isinstance(value, list):
        return [number for each in value for number in _usable(each, labels)]
    usable = value in labels if labels else isinstance(value, (int, float)) and math.isfinite(value)
    return [value] if usable else []
