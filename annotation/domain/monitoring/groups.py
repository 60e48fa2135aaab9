"""A study's real ratings as arrays, one group for each language and dimension."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from django.db.models import Exists, OuterRef, Q, TextField, Value
from django.db.models.functions import Cast, StrIndex
from numpy.typing import NDArray

from annotation.domain.assignment.pool import panel_of, real_clips
from annotation.domain.kept_rows import Columns, current_scores
from annotation.domain.studies import study_dimensions
from annotation.maths.agreement import Agreement, measure_agreement, without_order
from annotation.maths.groups import Floats, Indices, find_places, number_groups
from annotation.maths.peers import Scores
from annotation.maths.screening import Screening, screen_raters
from annotation.models import Kind, Method, Rater, Study
from challenge.protocol import Dimension
from challenge.storage.bulk import EpochMilliseconds, read_integers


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
    def brief_agreement(self) -> Agreement:
        """What the dashboard shows of it, which takes half the time."""
        if self.dimension.is_labels:
            return self.agreement
        return measure_agreement(self.counted.clips, self.counted.values, self.levels, self.counted.raters, brief=True)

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
    ratings = real_scores(study, dimensions)
    groups = []
    for code in [language] if language else study.challenge.protocol.languages:
        raters = [rater for rater in panel if rater.language == code]
        asked = _clips_asked(study, code, dimensions, raters)
        for dimension, clips, scores in zip(dimensions, asked, ratings, strict=True):
            if len(clips.ids):
                groups.append(_group(code, dimension, raters, clips, scores))
    return groups


def real_scores(study: Study, dimensions: list[Dimension]) -> list[Columns]:
    """For each dimension, the scores with their times in milliseconds, their raters and their clips, oldest first."""
    return current_scores(study, dimensions, [Kind.REAL], EpochMilliseconds("rated_at"), "rater", "clip")


def _clips_asked(study: Study, language: str, dimensions: list[Dimension], raters: list[Rater]) -> Iterator[Clips]:
    """For each dimension."""
    clips, team = real_clips(study, language), "team_id"
    if study.method == Method.MUSHRA:  # Each clip has its own score, and its place stands for its system.
        clips, team = study.clips.filter(Q(pk__in=clips) | Q(lead__in=clips)), "place"
    # Searching the list's JSON text is far quicker than parsing it.
    found = [StrIndex(Cast("dimensions", TextField()), Value(json.dumps(each.key))) for each in dimensions]
    table = read_integers(clips, "id", team, "extra_ratings", *found)
    table = table[:, np.argsort(table[0])]
    counting = sum(rater.state != Rater.State.EXCLUDED for rater in raters)
    for places in table[3:]:
        ids, team_ids, extra = table[:3, places > 0]
        wanted = np.full(len(ids), counting) if study.ratings_per_clip is None else study.ratings_per_clip + extra
        yield Clips(ids, team_ids, wanted)


def _group(language: str, dimension: Dimension, raters: list[Rater], clips: Clips, ratings: Columns) -> Group:
    values, (milliseconds, rater_ids, clip_ids) = ratings
    rater_places = find_places(np.array([rater.pk for rater in raters], dtype=np.intp), rater_ids)
    clip_places = find_places(clips.ids, clip_ids)
    own = np.flatnonzero((rater_places >= 0) & (clip_places >= 0))
    teams = number_groups(clips.team_ids)[clip_places[own]]
    scores = Scores(rater_places[own], clip_places[own], teams, values[own], rater_count=len(raters))
    return Group(language, dimension, raters, clips, scores, times=milliseconds[own] / 1000)
