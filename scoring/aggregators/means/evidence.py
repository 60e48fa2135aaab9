"""Decides what each response scores on each dimension, and lays the scores out in arrays."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from challenge.protocol import Dimension, Protocol
from scoring.aggregators.results import Column, ItemValue
from scoring.aggregators.snapshot import ELIMINATED, Response, Snapshot
from scoring.maths.intervals import NO_RATER, Floats, Ids, number

Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class Scores:
    """One team on one dimension. The first three arrays have an entry for each score, the masks one for each item."""

    values: Floats  # a label is its position among the dimension's levels
    items: Ids
    raters: Ids
    penalised: Mask
    outstanding: Mask
    excluded: Mask


class Evidence:
    def __init__(self, protocol: Protocol, snapshot: Snapshot) -> None:
        self.protocol = protocol
        self.items = snapshot.items
        self.item_values: dict[str, list[ItemValue]] = defaultdict(list)  # by team
        self.scores: dict[tuple[str, str], Scores] = {}  # by team and dimension
        self.dialogues = number([(i.language, i.task, str(i.tags.get("dialogue", i.id))) for i in self.items])

        self._languages = np.array([item.language for item in self.items], dtype=str)
        self._tasks = np.array([item.task for item in self.items], dtype=str)
        self._tagged: dict[tuple[str, tuple[Any, ...]], Mask] = {}
        self._judged = snapshot.official_scores()
        self._skipped = {(v.team, v.item) for v in snapshot.verdicts if v.official and v.status == "skipped"}
        self._measured = snapshot.measured_values()
        self._excluded = set(snapshot.excluded_clips)
        # Each team numbers its own raters by first appearance, so that neither pseudonyms nor other teams change a sum.
        self.raters: dict[str, dict[str, int]] = defaultdict(dict)
        self._rated: dict[tuple[str, str, str], tuple[list[Any], list[int]]] = defaultdict(lambda: ([], []))
        for rating in snapshot.counted_ratings():
            scores, raters = self._rated[rating.team, rating.item, rating.dimension]
            scores.append(rating.score)
            numbers = self.raters[rating.team]
            raters.append(numbers.setdefault(rating.rater, len(numbers)))

        positions = {item.id: position for position, item in enumerate(self.items)}
        responses: dict[tuple[str, str], list[tuple[int, Response]]] = defaultdict(list)
        for response in snapshot.responses:
            position = positions[response.item]
            responses[response.team, self.items[position].task].append((position, response))
        for team in snapshot.teams:
            for dimension in protocol.dimensions:
                unrated = team.status == ELIMINATED and dimension.scored_by == "raters"
                answers = [] if unrated else [pair for task in dimension.tasks for pair in responses[team.name, task]]
                self.scores[team.name, dimension.key] = self._lay_out(dimension, answers)

    def select(self, column: Column, dimension: str, language: str | None) -> Mask:
        """The items that a column takes from one dimension, in one language or in all."""
        tasks = [task for task in self.protocol.dimension(dimension).tasks if not column.tasks or task in column.tasks]
        chosen = np.isin(self._tasks, tasks)
        if language:
            chosen &= self._languages == language
        for tag, values in column.tags.items():
            if (tag, values) not in self._tagged:
                self._tagged[tag, values] = np.array([item.tags.get(tag) in values for item in self.items], dtype=bool)
            chosen &= self._tagged[tag, values]
        return chosen

    def _lay_out(self, dimension: Dimension, responses: list[tuple[int, Response]]) -> Scores:
        labels = dimension.values if dimension.is_labels else None
        values: list[Any] = []
        items: list[int] = []
        raters: list[int] = []
        penalised, outstanding, excluded = np.zeros((3, len(self.items)), dtype=bool)
        for position, response in responses:
            scores, by, fault = self._decide(dimension, response, labels)
            value = ItemValue(response.team, response.item, dimension.key, None, len(by), fault, scores is None)
            self.item_values[response.team].append(value)
            if fault:
                penalised[position] = True
            if scores is None and dimension.scored_by == "raters" and (response.team, response.item) in self._excluded:
                value.outstanding, value.excluded, excluded[position] = False, True, True
            elif scores is None:
                outstanding[position] = True
            elif scores:
                value.value = Counter(scores).most_common(1)[0][0] if labels else math.fsum(scores) / len(scores)
                values += map(labels.index, scores) if labels else scores
                items += [position] * len(scores)
                raters += by or [NO_RATER] * len(scores)
        arrays = np.array(values, np.float64), np.array(items, np.int64), np.array(raters, np.int64)
        return Scores(*arrays, penalised, outstanding, excluded)

    def _decide(
        self, dimension: Dimension, response: Response, labels: list[str] | None
    ) -> tuple[Sequence[Any] | None, Sequence[int], str]:
        """The scores (None while outstanding, empty where undefined), their raters, and the fault that is penalised."""
        key = response.team, response.item
        fault = next((f for f in response.faults if dimension.is_penalised([f])), "") if response.faults else ""
        if dimension.scored_by == "scorer":
            measured = self._measured.get(key)
            # A scorer sees the faults itself, so what it measured stands.
            scores = None if measured is None else _usable(measured.get(dimension.key), labels)
            if scores or not fault:
                return scores, (), fault
        if fault:
            return _usable(dimension.penalty_score, labels), (), fault
        if dimension.scored_by == "raters":
            rated = self._rated.get((response.team, response.item, dimension.key))
            return (*rated, "") if rated else (None, (), "")
        judged = _usable(self._judged[key].get(dimension.key), labels) if key in self._judged else []
        return judged if judged or key in self._skipped else None, (), ""


def _usable(value: Any, labels: list[str] | None) -> list[Any]:
    if isinstance(value, list):
        return [number for each in value for number in _usable(each, labels)]
    usable = value in labels if labels else isinstance(value, (int, float)) and math.isfinite(value)
    return [value] if usable else []
