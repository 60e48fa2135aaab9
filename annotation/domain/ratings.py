"""Storing ratings, whatever their source, and reading those that count."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cache

import numpy as np
from django.db import transaction
from django.db.models import Case, Expression, QuerySet, When
from django.utils import timezone
from numpy.typing import NDArray

from annotation.domain.assignment.pool import lock_study, recount
from annotation.domain.prepared import PreparedInsert
from annotation.domain.sides import Answers, ScoresByClip, in_order, sides_of, to_stored
from annotation.models import Assignment, Clip, Kind, Rater, Rating, Source, Study
from challenge.common.problems import InputError
from challenge.models import User
from challenge.protocol import Dimension
from challenge.storage.bulk import Billionths, read_integers

_BATCH = 500
_insert_ratings = PreparedInsert(Rating)


@dataclass(frozen=True)
class NewRating:
    """One rater's answers on one clip. `kind` is the assignment's: the clip's own unless it says repeat.

    For a trial, `clip` is its lead, and the answers are to its clips in `order`, or else in order of place.
    """

    rater: Rater
    clip: Clip
    scores: Answers
    kind: str = ""
    rated_at: datetime | None = None
    listened_seconds: float | None = None
    spent_seconds: float | None = None
    order: list[int] | None = None


@dataclass
class Recorded:
    """Counts of single scores."""

    added: int = 0
    superseded: int = 0
    unchanged: int = 0


def counting_ratings(study: Study, restored: Rater | None = None) -> QuerySet[Rating]:
    """The ratings that enter scores and agreement: real, not superseded, and of no excluded rater or inactive clip.

    `restored` is a rater to be counted as if they were not excluded.
    """
    excluded = Rater.objects.filter(challenge=study.challenge_id, state=Rater.State.EXCLUDED)
    if restored:
        excluded = excluded.exclude(pk=restored.pk)
    inactive = Clip.objects.filter(study=study).exclude(state=Clip.State.ACTIVE)
    ratings = Rating.objects.filter(study=study, kind=Kind.REAL, current=True)
    return ratings.exclude(rater__in=excluded).exclude(clip__in=inactive)


def read_scores(
    ratings: QuerySet[Rating], dimension: Dimension, *columns: str | Expression
) -> tuple[NDArray[np.float64], NDArray[np.int64]]:
    """The scores on one dimension, and whole-number columns beside them. A label comes as its place in the scale."""
    ratings = ratings.filter(dimension=dimension.key)
    if dimension.is_labels:
        place = Case(*(When(label=label, then=place) for place, label in enumerate(dimension.values)))
        table = read_integers(ratings, place, *columns)
        return table[0].astype(np.float64), table[1:]
    table = read_integers(ratings, Billionths("score"), *columns)
    return table[0] / 1e9, table[1:]


@transaction.atomic
def record_ratings(
    study: Study,
    ratings: Iterable[NewRating],
    source: str = Source.IMPORT,
    author: User | None = None,
    reason: str = "",
) -> Recorded:
    """Store ratings made away from the rating page, all or none. Recording the same ones again changes nothing.

    A rating completes the assignment that its rater holds for the clip, or else gets one of its own.
    """
    merged: dict[tuple[int, int, str], NewRating] = {}
    for new in ratings:
        if new.clip.study_id != study.pk or new.rater.challenge_id != study.challenge_id:
            raise InputError("A rating's clip and rater must belong to the study.")
        key = (new.rater.pk, new.clip.pk, Kind.REPEAT if new.kind == Kind.REPEAT else new.clip.kind)
        merged[key] = replace(new, scores={**merged[key].scores, **new.scores}) if key in merged else new

    lock_study(study)
    held = study.assignments.filter(rater__in={rater for rater, _, _ in merged})
    known = {(each.rater_id, each.clip_id, each.kind): each for each in held}
    now, sides_once = timezone.now(), cache(sides_of)  # Many raters answer each trial.
    answers = []
    created: list[Assignment] = []
    completed: list[Assignment] = []
    for (rater, clip, kind), new in merged.items():
        assignment = known.get((rater, clip, kind)) or Assignment(
            study=study, rater_id=rater, clip_id=clip, kind=kind, handed_at=new.rated_at or now
        )
        sides = in_order(sides_once(new.clip), new.order)
        if study.is_side_by_side and assignment.order is None:
            assignment.order = [side.place for side in sides]
        if assignment.state != Assignment.State.DONE:
            assignment.state, assignment.source, assignment.revision = Assignment.State.DONE, source, 1
            assignment.rated_at = new.rated_at or now
            assignment.listened_seconds, assignment.spent_seconds = new.listened_seconds, new.spent_seconds
            (completed if assignment.pk else created).append(assignment)
        answers.append(Answer(assignment, to_stored(study, sides, new.scores), new.rated_at or now))
    Assignment.objects.bulk_create(created, batch_size=_BATCH)
    for assignment in completed:
        assignment.save()

    earlier = Rating.objects.filter(assignment__in=held, current=True)
    earlier = earlier.only("assignment", "clip", "dimension", "score", "label")
    recorded = store_answers(answers, earlier.iterator(), source, author, reason)
    recount(study)
    return recorded


@dataclass(frozen=True)
class Answer:
    assignment: Assignment
    scores: ScoresByClip
    rated_at: datetime


def store_answers(
    answers: Iterable[Answer], earlier: Iterable[Rating], source: str, author: User | None = None, reason: str = ""
) -> Recorded:
    """The one place that writes ratings. A score that differs from its current one in `earlier` supersedes it."""
    standing = {(each.assignment_id, each.clip_id, each.dimension): (each.pk, each.value) for each in earlier}
    recorded = Recorded()
    rows, superseded = [], []
    for answer in answers:
        assignment = answer.assignment
        given = [(clip, *score) for clip, scores in answer.scores.items() for score in scores.items()]
        for clip, dimension, value in given:
            old_id, old_value = standing.get((assignment.pk, clip, dimension), (None, None))
            if old_value == value:
                recorded.unchanged += 1
                continue
            if old_id is not None:
                superseded.append(old_id)
            rows.append(
                Rating(
                    assignment_id=assignment.pk,
                    study_id=assignment.study_id,
                    clip_id=clip,
                    rater_id=assignment.rater_id,
                    kind=assignment.kind,
                    dimension=dimension,
                    score=None if isinstance(value, str) else value,
                    label=value if isinstance(value, str) else "",
                    source=source,
                    rated_at=answer.rated_at,
                    author=author,
                    reason=reason[:300],
                )
            )
    for start in range(0, len(superseded), _BATCH):
        Rating.objects.filter(pk__in=superseded[start : start + _BATCH]).update(current=False)
    _insert_ratings(rows)
    recorded.added, recorded.superseded = len(rows) - len(superseded), len(superseded)
    return recorded
