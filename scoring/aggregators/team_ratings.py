"""Each team's ratings that count, as arrays. Hundreds of thousands of them are too slow to handle as objects."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from challenge.protocol import Protocol
from scoring.aggregators.snapshot import Snapshot
from scoring.maths.intervals import Floats, Ids, number


class Rated(NamedTuple):
    """One dimension's scores, in the order of recording."""

    values: Floats  # a label is its position among the dimension's levels
    items: Ids  # positions among the snapshot's items
    raters: Ids  # positions among the team's raters


@dataclass(frozen=True)
class TeamRatings:
    by_dimension: dict[str, Rated]  # of every dimension that raters score
    # In the order of their first ratings of this team, so that neither pseudonyms nor other teams change a sum.
    raters: list[str]
    excluded: list[int]  # the items whose clip an organizer excluded


@dataclass(frozen=True)
class RatingColumns:
    """An entry for each rating, in the order of recording. Teams and raters are positions in lists of their names."""

    values: Floats
    teams: Ids
    items: Ids
    dimensions: Ids  # positions in `rated_keys`
    raters: Ids

    def where(self, kept: np.ndarray) -> "RatingColumns":
        return RatingColumns(*(column[kept] for column in vars(self).values()))


def rated_keys(protocol: Protocol) -> list[str]:
    return [dimension.key for dimension in protocol.dimensions if dimension.scored_by == "raters"]


def split_ratings(
    protocol: Protocol,
    ratings: RatingColumns,
    teams: Sequence[str],
    raters: Sequence[str],
    excluded: Mapping[str, list[int]],
) -> dict[str, TeamRatings]:
    order = np.argsort(ratings.teams.astype(np.min_scalar_type(len(teams))), kind="stable")  # Short ones sort fastest.
    ends = np.cumsum(np.bincount(ratings.teams, minlength=len(teams)))
    keys, split = rated_keys(protocol), {}
    for team, rows in zip(teams, np.split(order, ends), strict=False):
        own = ratings.where(rows)
        first_rows = np.full(len(raters), len(rows))
        np.minimum.at(first_rows, own.raters, np.arange(len(rows)))
        panel = np.argsort(first_rows)
        numbers = np.argsort(panel)[own.raters]
        chosen = {key: np.flatnonzero(own.dimensions == place) for place, key in enumerate(keys)}
        split[team] = TeamRatings(
            {key: Rated(own.values[at], own.items[at], numbers[at]) for key, at in chosen.items()},
            [raters[rater] for rater in panel[: np.count_nonzero(first_rows < len(rows))]],
            excluded.get(team, []),
        )
    return split


def ratings_by_team(protocol: Protocol, snapshot: Snapshot) -> dict[str, TeamRatings]:
    teams = {team.name: place for place, team in enumerate(snapshot.teams)}
    items = {item.id: place for place, item in enumerate(snapshot.items)}
    keys = {key: place for place, key in enumerate(rated_keys(protocol))}
    labels = {each.key: each.values for each in protocol.dimensions if each.is_labels}
    counted = [r for r in snapshot.counted_ratings() if r.team in teams and r.item in items and r.dimension in keys]
    raters = [rating.rater for rating in counted]
    columns = RatingColumns(
        np.array([labels[r.dimension].index(r.score) if r.dimension in labels else r.score for r in counted], float),
        np.array([teams[rating.team] for rating in counted], np.int64),
        np.array([items[rating.item] for rating in counted], np.int64),
        np.array([keys[rating.dimension] for rating in counted], np.int64),
        number(raters),
    )
    excluded: dict[str, list[int]] = defaultdict(list)
    for team, item in snapshot.excluded_clips:
        excluded[team] += [items[item]] if item in items else []
    return split_ratings(protocol, columns, list(teams), list(dict.fromkeys(raters)), excluded)
