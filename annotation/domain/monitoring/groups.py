"""A study's real ratings as arrays, one group for each language and dimension."""

import json
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from django.db.models import Exists, OuterRef, Q
from numpy.typing import NDArray

from annotation.domain.assignment.pool import panel_of, real_clips
from annotation.domain.ratings import read_scores
from annotation.domain.studies import study_dimensions
from annotation.maths.agreement import Agreement, measure_agreement, without_order
from annotation.maths.groups import Floats, Indices, number_groups
from annotation.maths.peers import Scores
from annotation.maths.screening import Screening, screen_raters
from annotation.models import Kind, Method, Rater, Study
from challenge.protocol import Dimension
from challenge.storage.bulk import EpochMilliseconds, read_rows

_Ratings = tuple[NDArray[Any], ...]  # Rater ids, clip ids, times in milliseconds and values, oldest first.


@dataclass(frozen=True)
class Clips:
    """Active real clips in order of id, with the number of ratings that each should get."""

    ids: Indices
    team_ids: Indices
    wanted: Indices


@dataclass(frozen=True)
class Group:
    """`scores` numbers raters and clips by their place in `raters` and `clips`, and labels by their place in the scale.

    It holds excluded raters' scores too, so that their pages keep their figures.
    """

    language: str
    dimension: Dimension
    raters: list[Rater]
    clips: Clips
    scores: Scores
    times: Floats  # In seconds since the epoch.

    @property
    def levels(self) -> list[float]:
        values = self.dimension.values
        return list(range(len(values))) if self.dimension.is_labels else values

    @cached_property
    def rater_counts(self) -> NDArray[np.bool_]:
        return np.array([rater.state != Rater.State.EXCLUDED for rater in self.raters], dtype=bool)

    @cached_property
    def counted(self) -> Scores:
        return self.scores.where(self.rater_counts[self.scores.raters])

    @cached_property
    def ratings_by_clip(self) -> Indices:
        return np.bincount(self.counted.clips, minlength=len(self.clips.ids))

    @cached_property
    def agreement(self) -> Agreement:
        found = measure_agreement(self.counted.clips, self.counted.values, self.levels, self.counted.raters)
        return without_order(found) if self.dimension.is_labels else found

    @cached_property
    def screening(self) -> Screening | None:
        """None for labels, which have no order to be strict or reversed on."""
        return None if self.dimension.is_labels else screen_raters(self.scores, self.levels, self.rater_counts)


def load_groups(study: Study, language: str | None = None) -> list[Group]:
    """By language, then by dimension, in the protocol's order. The queries do not grow with the data."""
    # A table may have brought ratings by someone who was not chosen for the study.
    own = study.assignments.filter(rater=OuterRef("pk"))
    # Of a crowd, only those belong here who have qualified.
    members = Q(pk__in=panel_of(study)) | Exists(own.filter(Q(kind=Kind.REAL) | Q(rater__crowd=None)))
    panel = list(study.challenge.raters.filter(members).order_by("pk"))
    dimensions = study_dimensions(study)
    ratings = {dimension.key: _load_ratings(study, dimension, language) for dimension in dimensions}
    groups = []
    for code in [language] if language else study.challenge.protocol.languages:
        raters = [rater for rater in panel if rater.language == code]
        rows = _clip_rows(study, code)
        for dimension in dimensions:
            clips = _clips_asked(study, rows, dimension, raters)
            if len(clips.ids):
                groups.append(_group(code, dimension, raters, clips, ratings[dimension.key]))
    return groups


def _clip_rows(study: Study, language: str) -> list[tuple[Any, ...]]:
    clips, team = real_clips(study, language), "team_id"
    if study.method == Method.MUSHRA:  # Each clip has its own score, and its place stands for its system.
        clips, team = study.clips.filter(Q(pk__in=clips) | Q(lead__in=clips)), "place"
    return read_rows(clips, "id", team, "extra_ratings", "dimensions")


def _clips_asked(study: Study, rows: list[tuple[Any, ...]], dimension: Dimension, raters: list[Rater]) -> Clips:
    quoted = json.dumps(dimension.key)  # The list comes as JSON text, and searching it is far quicker than parsing it.
    asked = np.array([row[:3] for row in rows if quoted in row[3]], dtype=np.intp).reshape(-1, 3)
    ids, team_ids, extra_ratings = asked[np.argsort(asked[:, 0])].T
    if study.ratings_per_clip is None:
        return Clips(ids, team_ids, np.full(len(ids), sum(rater.state != Rater.State.EXCLUDED for rater in raters)))
    return Clips(ids, team_ids, study.ratings_per_clip + extra_ratings)


def _load_ratings(study: Study, dimension: Dimension, language: str | None) -> _Ratings:
    current = study.ratings.filter(kind=Kind.REAL, current=True)
    if language:
        current = current.filter(rater__in=study.challenge.raters.filter(language=language))
    values, (keys, raters, clips, times) = read_scores(
        current, dimension, "id", "rater", "clip", EpochMilliseconds("rated_at")
    )
    oldest_first = np.lexsort([keys, times])
    return raters[oldest_first], clips[oldest_first], times[oldest_first], values[oldest_first]


def _group(language: str, dimension: Dimension, raters: list[Rater], clips: Clips, ratings: _Ratings) -> Group:
    rater_ids = np.array([rater.pk for rater in raters], dtype=np.intp)
    own = np.isin(ratings[0], rater_ids) & np.isin(ratings[1], clips.ids)
    by, of, milliseconds, values = (column[own] for column in ratings)
    rater_places, clip_places = np.searchsorted(rater_ids, by), np.searchsorted(clips.ids, of)
    teams = number_groups(clips.team_ids)[clip_places]
    scores = Scores(rater_places, clip_places, teams, values, rater_count=len(raters))
    return Group(language, dimension, raters, clips, scores, times=milliseconds / 1000)
