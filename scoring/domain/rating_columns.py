"""The ratings that count, as the arrays that pages score from. It gives what `gather_snapshot` gives as objects."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from annotation.domain.kept_rows import current_scores
from annotation.domain.studies import study_dimensions
from annotation.maths.groups import find_places
from annotation.models import Clip, Kind, Rater, Study
from challenge.models import Challenge
from challenge.storage.bulk import read_integers, read_rows
from scoring.aggregators.snapshot import Item, item_id
from scoring.aggregators.team_ratings import RatingColumns, TeamRatings, rated_keys, split_ratings
from scoring.domain.evidence import rater_names
from scoring.maths.intervals import Floats, Ids


@dataclass(frozen=True)
class ReadRatings:
    """Of active clips, and by all raters, so that the caller can choose whose count."""

    challenge: Challenge
    columns: RatingColumns
    teams: list[str]
    raters: dict[int, str]
    excluded_raters: set[int]
    excluded_clips: dict[str, list[int]]

    def are_by(self, raters: Collection[int]) -> np.ndarray:
        return np.array([key in raters for key in self.raters], dtype=bool)[self.columns.raters]

    def without(self, raters: Collection[int]) -> dict[str, TeamRatings]:
        columns = self.columns.where(~self.are_by(raters)) if raters else self.columns
        names = list(self.raters.values())
        return split_ratings(self.challenge.protocol, columns, self.teams, names, self.excluded_clips)


def read_ratings(challenge: Challenge, teams: Mapping[int, str], items: Sequence[Item]) -> ReadRatings:
    """Call it in a consistent read, with the names of some teams by key, and the items of a snapshot of that moment."""
    raters, keys, names = rater_names(challenge), rated_keys(challenge.protocol), list(teams.values())
    team_ids, rater_ids = np.array(list(teams), dtype=np.int64), np.array(list(raters), dtype=np.int64)
    item_ids = _item_ids(challenge, items) if keys else np.zeros(0, dtype=np.int64)
    values, places = [np.zeros(0)], [np.zeros((4, 0), dtype=np.int64)]
    excluded: dict[str, list[int]] = defaultdict(list)
    for study in challenge.studies.filter(purpose=Study.Purpose.OFFICIAL) if keys else []:
        clips = study.clips.filter(response__team__in=list(teams), response__current=True)
        for team, item in read_rows(clips.filter(kind=Kind.REAL, state=Clip.State.EXCLUDED), "team", "item"):
            excluded[teams[team]] += np.flatnonzero(item_ids == item).tolist()
        clip_ids, of_team, of_item = read_integers(clips.filter(state=Clip.State.ACTIVE), "id", "team", "item")
        scores, clip, dimension, rater = _read_study(study, keys, clip_ids)
        values.append(scores)
        team, item = find_places(team_ids, of_team)[clip], find_places(item_ids, of_item)[clip]
        places.append(np.array([team, item, dimension, find_places(rater_ids, rater)]))
    columns = RatingColumns(np.concatenate(values), *np.concatenate(places, axis=1))
    out = set(challenge.raters.filter(state=Rater.State.EXCLUDED).values_list("pk", flat=True))
    return ReadRatings(challenge, columns, names, raters, out, dict(excluded))


def _item_ids(challenge: Challenge, items: Sequence[Item]) -> Ids:
    rows = read_rows(challenge.items.order_by(), "id", "language", "task", "key")
    keys = {item_id(language, task, key): pk for pk, language, task, key in rows}
    return np.array([keys[item.id] for item in items], dtype=np.int64)


def _read_study(study: Study, keys: list[str], clip_ids: Ids) -> tuple[Floats, Ids, Ids, Ids]:
    """These clips' scores in the order of recording, with the places of their clips and dimensions, and raters' ids."""
    dimensions = [dimension for dimension in study_dimensions(study) if dimension.key in keys]
    pieces = [(np.zeros(0), *np.zeros((4, 0), dtype=np.int64))]
    read = current_scores(study, dimensions, [Kind.REAL], "id", "clip", "rater")
    for dimension, (scores, (ids, clips, raters)) in zip(dimensions, read, strict=True):
        places = find_places(clip_ids, clips)
        own = np.flatnonzero(places >= 0)
        pieces.append((scores[own], ids[own], places[own], np.full(len(own), keys.index(dimension.key)), raters[own]))
    scores, ids, clips, places, raters = map(np.concatenate, zip(*pieces, strict=True))
    order = np.argsort(ids, kind="stable")
    return scores[order], clips[order], places[order], raters[order]
