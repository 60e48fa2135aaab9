"""Saving a rater's ratings, corrections and reports. Each returns the desk: their status and the clips they hold."""

import operator
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum
from random import Random
from typing import Any

from django.db import transaction
from django.utils import timezone

from annotation.domain.assignment import pool
from annotation.domain.assignment.handout import Dealer
from annotation.domain.blinding.cards import CARD_FIELDS, present, reply_sound
from annotation.domain.prepared import Param, Prepared, PreparedUpdate
from annotation.domain.rating.lookups import ASSIGNMENT_FIELDS
from annotation.domain.ratings import Answer, store_answers
from annotation.domain.sides import Answers, ScoresByClip, sides_of, to_shown, to_stored
from annotation.models import Assignment, Kind, ProblemReport, Rater, Seat, Source, Study
from challenge.common.problems import InputError
from challenge.protocol.schema import Score

CLIPS_IN_HAND = 2  # the one on show, and the next
# A player stops a little short of the end, and two requests never take the same time to arrive.
HASTE_ALLOWED_SECONDS = 0.3
# A page left open over lunch is not work.
LONGEST_CLIP_SECONDS = 600

_seat = Prepared[Seat](lambda: Seat.objects.filter(study=Param("study"), rater=Param("rater")))
_progress = Prepared[tuple[str, int, datetime | None, str, str, datetime | None]](
    lambda: Assignment.objects.filter(pk=Param("pk")).values_list(
        "state", "revision", "rated_at", "rater__state", "study__state", "study__closed_at"
    )
)
_in_hand = Prepared[Assignment](
    lambda: (
        Assignment.objects.filter(study=Param("study"), rater=Param("rater"))
        .filter(state=Assignment.State.OPEN, source=Source.PAGE)
        .select_related("clip__item", "clip__response")
        .only(*ASSIGNMENT_FIELDS, "handed_at", *CARD_FIELDS)
    )
)
_save_seat = PreparedUpdate(Seat, "share", "seen_at", "last_rated_at")
_save_rated = PreparedUpdate(Assignment, "state", "revision", "rated_at", "listened_seconds", "spent_seconds")


class Status(StrEnum):
    RATING = "rating"
    FINISHED = "finished"
    NOT_OPEN = "not-open"
    PAUSED = "paused"
    EXCLUDED = "excluded"
    CLOSED = "closed"


@dataclass(frozen=True)
class Desk:
    status: Status
    in_hand: list[Assignment]
    done: int
    total: int  # an estimate: checks come at random, and the share moves as raters come and go


@dataclass(frozen=True)
class Submitted:
    scores: Answers
    revision: int = 1  # one more for each correction, which tells a correction from a request sent twice
    listened_seconds: float | None = None
    spent_seconds: float | None = None
    waited_seconds: float = 0  # how long the browser has kept it, as when it was offline
    heard_seconds: Sequence[float] = ()  # of each clip of a trial, in the order shown


class TooSoon(InputError):
    def __init__(self, retry_after: float) -> None:
        super().__init__("This rating came sooner than the reply could have been heard.")
        self.retry_after = retry_after


def seat_of(study: Study, rater: Rater) -> Seat:
    seat = _seat.first(study=study, rater=rater) or Seat.objects.get_or_create(study=study, rater=rater)[0]
    seat.study, seat.rater = study, rater
    return seat


def open_desk(study: Study, rater: Rater) -> Desk:
    """Gives the rater the clips that they still hold, and new ones up to CLIPS_IN_HAND."""
    with _turn_of(study, rater):
        for stale in (study, rater):
            stale.refresh_from_db(fields=["state"])
        seat = seat_of(study, rater)
        seat.share = pool.share_of(study, rater)
        dealer = _refill(seat)
    return _desk(dealer)


def submit_rating(assignment: Assignment, submitted: Submitted) -> Desk:
    """Store a rating or a correction of the last one. It is taken even if the clip has gone back to the pool."""
    study, rater = assignment.study, assignment.rater
    scores = to_stored(study, sides_of(assignment.clip, assignment.order), submitted.scores)
    if len(submitted.scores) < len(assignment.clip.dimensions):
        raise InputError("Answer every question.")
    with _turn_of(study, rater):
        _catch_up(assignment)
        seat = seat_of(study, rater)
        if submitted.revision > assignment.revision:
            _store(assignment, seat, submitted, scores)
        elif submitted.revision == assignment.revision and submitted.scores != scores_of(assignment):
            raise InputError("You had already rated this clip in another window. That rating stands.")
        dealer = _refill(seat)
    return _desk(dealer)


def report_problem(assignment: Assignment, problem: str, note: str = "", spent_seconds: float | None = None) -> Desk:
    """Set a clip aside unrated. Nobody else is given it until an organizer has decided."""
    with _turn_of(assignment.study, assignment.rater):
        _catch_up(assignment)
        if assignment.state in (Assignment.State.OPEN, Assignment.State.RETURNED):
            assignment.state, assignment.spent_seconds = Assignment.State.REPORTED, _capped(spent_seconds)
            assignment.save(update_fields=["state", "spent_seconds"])
            pool.recount_clips([assignment.clip_id])
            spoilt_on_purpose = assignment.clip.damage or assignment.clip.trap_answer
            if not (spoilt_on_purpose and problem == ProblemReport.Problem.BAD_AUDIO):
                ProblemReport.objects.create(assignment=assignment, problem=problem, note=note)
        dealer = _refill(seat_of(assignment.study, assignment.rater))
    return _desk(dealer)


def last_rated(study: Study, rater: Rater) -> Assignment | None:
    """The one assignment that the rater may still correct."""
    moment = Seat.objects.filter(study=study, rater=rater).values("last_rated_at")
    done = Assignment.objects.filter(study=study, rater=rater, state=Assignment.State.DONE, rated_at__in=moment)
    return done.exclude(kind=Kind.PRACTICE).select_related("clip__item", "clip__response").first()


def scores_of(assignment: Assignment) -> dict[str, Any]:
    """The rater's answers, as they gave them."""
    stored: dict[int, dict[str, Score]] = {}
    for rating in assignment.ratings.filter(current=True):
        stored.setdefault(rating.clip_id, {})[rating.dimension] = rating.value
    return to_shown(assignment.study, sides_of(assignment.clip, assignment.order), stored)


@contextmanager
def _turn_of(study: Study, rater: Rater) -> Iterator[None]:
    """A transaction that locks the rater's language. Other raters wait for it, so keep it short."""
    pool.return_abandoned(study, but_for=rater)
    with transaction.atomic():
        pool.lock_language(study, rater.language)
        yield


def _catch_up(assignment: Assignment) -> None:
    """Reads the states again under the lock, since a double click or an organizer may have changed them."""
    study, rater = assignment.study, assignment.rater
    [row] = _progress(pk=assignment.pk)
    assignment.state, assignment.revision, assignment.rated_at, rater.state, study.state, study.closed_at = row


def _store(assignment: Assignment, seat: Seat, submitted: Submitted, scores: ScoresByClip) -> None:
    study, rated_at = assignment.study, timezone.now() - timedelta(seconds=submitted.waited_seconds)
    if study.state == Study.State.CLOSED and not (study.closed_at and rated_at <= study.closed_at):
        raise InputError("Rating had closed before this answer was given.")
    if assignment.revision:
        _correct(assignment, seat, submitted, scores, rated_at)
    else:
        _rate(assignment, seat, submitted, scores, rated_at)


def _rate(assignment: Assignment, seat: Seat, submitted: Submitted, scores: ScoresByClip, rated_at: datetime) -> None:
    earliest = max(assignment.created_at, seat.last_rated_at or assignment.created_at)
    seconds = _check_hearing(assignment, submitted.heard_seconds)
    if assignment.study.refuse_hasty_ratings and seconds:
        heard_at = earliest + timedelta(seconds=seconds - HASTE_ALLOWED_SECONDS)
        if rated_at < heard_at:
            raise TooSoon(retry_after=max((heard_at - timezone.now()).total_seconds(), 0.1))
    rated_at = max(rated_at, earliest + timedelta(microseconds=1))

    held_a_place = assignment.state == Assignment.State.OPEN
    assignment.state, assignment.revision, assignment.rated_at = Assignment.State.DONE, submitted.revision, rated_at
    assignment.listened_seconds = _capped(submitted.listened_seconds)
    assignment.spent_seconds = _capped(submitted.spent_seconds)
    _save_rated(assignment)
    store_answers([Answer(assignment, scores, rated_at)], [], Source.PAGE)
    if not held_a_place:
        pool.recount_clips([assignment.clip_id])
    seat.last_rated_at = rated_at


def _correct(
    assignment: Assignment, seat: Seat, submitted: Submitted, scores: ScoresByClip, rated_at: datetime
) -> None:
    if assignment.rated_at != seat.last_rated_at or assignment.kind == Kind.PRACTICE:
        raise InputError("Only your last rating can be corrected.")
    assignment.revision = submitted.revision
    if submitted.spent_seconds is not None:
        assignment.refresh_from_db(fields=["spent_seconds"])
        assignment.spent_seconds = _capped((assignment.spent_seconds or 0) + submitted.spent_seconds)
    assignment.save(update_fields=["revision", "spent_seconds"])
    answer = Answer(assignment, scores, max(rated_at, assignment.rated_at or rated_at))
    store_answers([answer], assignment.ratings.filter(current=True), Source.PAGE)


def _check_hearing(assignment: Assignment, heard: Sequence[float]) -> float:
    """Refuses a trial of which a clip was not heard. Returns how long the listening must have taken."""
    if not assignment.study.is_side_by_side:
        sound = reply_sound(assignment.study, assignment.clip)
        return sound.seconds if sound else 0
    wanted = [side.hearing_seconds for side in present(assignment, names=()).sides]
    least = [max(seconds - HASTE_ALLOWED_SECONDS, seconds / 2) for seconds in wanted]
    if any(wanted) and (len(heard) != len(wanted) or any(map(operator.lt, heard, least))):
        raise InputError("Every clip must be heard before the answer counts.")
    return sum(wanted)


def _capped(seconds: float | None) -> float | None:
    return None if seconds is None else min(seconds, LONGEST_CLIP_SECONDS)


def _refill(seat: Seat) -> Dealer:
    dealer = Dealer(seat.study, seat.rater, seat.share, Source.PAGE, Random())
    if _status(seat.study, seat.rater) == Status.RATING:
        dealer.deal_up_to(CLIPS_IN_HAND - dealer.history.on_page)
    seat.share, seat.seen_at = dealer.share, timezone.now()
    _save_seat(seat)
    return dealer


def _desk(dealer: Dealer) -> Desk:
    study, rater, done = dealer.study, dealer.rater, dealer.history.rated
    status = _status(study, rater)
    if status == Status.RATING and not dealer.history.on_page:
        return Desk(Status.FINISHED, [], done, done)
    in_hand = _in_hand(study=study, rater=rater) if status == Status.RATING else []
    in_hand.sort(key=lambda each: (each.handed_at, each.pk))  # SQLite would go through all the rater's clips for this
    checks = dealer.share * (study.gold_percent + study.trap_percent + study.repeat_percent) // 100
    return Desk(status, in_hand, done, max(done, dealer.share + checks))


def _status(study: Study, rater: Rater) -> Status:
    if study.state == Study.State.CLOSED:
        return Status.CLOSED
    if rater.state == Rater.State.EXCLUDED:
        return Status.EXCLUDED
    if study.state == Study.State.DRAFT:
        return Status.NOT_OPEN
    if study.state == Study.State.PAUSED or rater.state != Rater.State.ACTIVE:
        return Status.PAUSED
    return Status.RATING
