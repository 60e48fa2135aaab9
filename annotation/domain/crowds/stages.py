"""A participant's way from the qualifying set through their batch to a code.

Real clips are handed out only at the stage RATING, so whoever fails to qualify has no rating that could count.
"""

from contextlib import suppress
from dataclasses import dataclass, replace
from urllib.parse import quote

from django.db import transaction
from django.utils import timezone

from annotation.domain.assignment import batches, pool
from annotation.domain.crowds.arrivals import refuse_if_closed, refuse_if_full
from annotation.domain.crowds.places import idle_since, release_abandoned
from annotation.domain.monitoring.check_results import Checks, mark_checks
from annotation.domain.panel.raters import exclude_rater
from annotation.domain.rating.desk import Desk, Status, open_desk
from annotation.models import Assignment, Kind, Participant, Rater, Study
from challenge.common.problems import InputError
from challenge.storage.consistency import lock

Stage = Participant.Stage
HEADPHONE_TRIES = 3
# A report takes a clip from everyone until an organizer decides, so a stranger cannot be allowed many.
FEWEST_REPORTS_ALLOWED = 5


@dataclass(frozen=True)
class Ending:
    """What a participant takes back to their platform. There is no code for an abandoned batch."""

    stage: str
    code: str = ""
    url: str = ""


def check_in(rater: Rater) -> Participant:
    """Notes that the participant is here. One who had left gets their place back if there is still room."""
    participant = batches.participant_of(rater)
    if participant.stage in Participant.AT_WORK and participant.seen_at < idle_since(participant.crowd):
        release_abandoned(participant.crowd)
        participant.refresh_from_db(fields=["stage"])
    if participant.stage == Stage.ABANDONED:
        _take_place_again(participant)
    if participant.stage in Participant.AT_WORK:
        Participant.objects.filter(pk=participant.pk).update(seen_at=timezone.now())
        if rater.headphone_failures >= HEADPHONE_TRIES and not participant.qualified_at:
            _move(participant, Stage.SCREENED_OUT)
        elif rater.state == Rater.State.EXCLUDED:
            _move(participant, Stage.FAILED_CHECKS)
    return participant


def follow_desk(study: Study, rater: Rater, desk: Desk, rated: Assignment | None = None) -> Desk | None:
    """Moves a participant on after a request of their rating page. Gives their desk, or None once they have ended."""
    participant = check_in(rater)
    if participant.stage in Participant.AT_WORK and desk.status == Status.FINISHED:
        desk = open_desk(study, rater)  # They may only just have got their place back.
    if participant.stage == Stage.QUALIFYING and desk.status in (Status.FINISHED, Status.CLOSED):
        _end_qualifying(participant, desk)
        desk = open_desk(study, rater)
    # Rating a real clip can fail nobody, and marking the checks would take longer than saving it did.
    goes_on = rated is not None and rated.kind == Kind.REAL and desk.status == Status.RATING
    if participant.stage == Stage.RATING and not goes_on:
        if reason := _failure_in_batch(participant):
            _fail(participant, reason)
        elif desk.status in (Status.FINISHED, Status.CLOSED):
            # A batch that the study cuts short is not their fault.
            _move(participant, Stage.COMPLETED)
    if participant.stage not in Participant.AT_WORK:
        return None
    return replace(desk, total=max(desk.done, batches.expected_clips(participant)))


def ending_of(participant: Participant) -> Ending | None:
    """None while they are at work."""
    stage, crowd = outcome_of(participant), participant.crowd
    if stage in Participant.AT_WORK:
        return None
    if stage == Stage.ABANDONED:
        return Ending(stage)
    code, url = getattr(crowd, f"{stage}_code"), getattr(crowd, f"{stage}_url")
    values = {
        "code": code,
        "id": participant.platform_id,
        "study": participant.platform_study,
        "session": participant.platform_session,
    }
    for name, value in values.items():
        url = url.replace(f"{{{name}}}", quote(value, safe=""))
    return Ending(stage, code, url)


def outcome_of(participant: Participant) -> str:
    """Their stage, unless an organizer has overruled their failed checks by restoring them."""
    restored = participant.stage == Stage.FAILED_CHECKS and participant.rater.state != Rater.State.EXCLUDED
    return Stage.COMPLETED if restored else participant.stage


def _take_place_again(participant: Participant) -> None:
    release_abandoned(participant.crowd)
    with suppress(InputError), transaction.atomic():
        crowd = lock(participant.crowd)
        participant.refresh_from_db(fields=["stage", "paid", "qualified_at"])
        if participant.stage == Stage.ABANDONED and participant.paid is None:
            refuse_if_closed(crowd)
            refuse_if_full(crowd, participant.rater.language)
            stage = Stage.RATING if participant.qualified_at else Stage.QUALIFYING
            _move(participant, stage, seen_at=timezone.now())


def _end_qualifying(participant: Participant, desk: Desk) -> None:
    crowd = participant.crowd
    handed = pool.handed_to(crowd.study, participant.rater).filter(kind__in=batches.CHECKS)
    dealt, answered = handed.count(), handed.filter(state=Assignment.State.DONE).count()
    missed = _missed(participant)
    # A reported clip is replaced, but reporting them all is no way to pass.
    dodged = max(0, min(crowd.qualifying_clips, dealt) - answered)
    if desk.status == Status.CLOSED or missed + dodged > crowd.allowed_misses:
        _move(participant, Stage.SCREENED_OUT)
    else:
        _move(participant, Stage.RATING, qualified_at=timezone.now(), qualifying_clips=dealt, qualifying_misses=missed)


def _failure_in_batch(participant: Participant) -> str:
    """The reason for an exclusion. Like the reasons that organizers type, it goes into releases as it is."""
    missed = _missed(participant) - participant.qualifying_misses
    if missed > participant.crowd.allowed_misses:
        return f"Missed {missed} hidden checks in a crowd's batch."
    own = pool.handed_to(participant.crowd.study, participant.rater)
    reported = own.filter(state=Assignment.State.REPORTED, kind=Kind.REAL).count()
    if reported > max(FEWEST_REPORTS_ALLOWED, participant.batch_clips // 2):
        return f"Reported {reported} clips of a crowd's batch and did not rate them."
    return ""


def _missed(participant: Participant) -> int:
    checks = mark_checks(participant.crowd.study, participant.rater).get(participant.rater_id, Checks())
    return checks.gold.missed + checks.traps.missed


@transaction.atomic
def _fail(participant: Participant, reason: str) -> None:
    if _move(participant, Stage.FAILED_CHECKS):
        with suppress(InputError):  # An organizer has just excluded them.
            exclude_rater(participant.rater, reason, by=None)


def _move(participant: Participant, stage: str, **fields: object) -> bool:
    """Of two requests at the same moment only one moves them, and both learn where they now stand."""
    ended_at = None if stage in Participant.AT_WORK else timezone.now()
    unmoved = Participant.objects.filter(pk=participant.pk, stage=participant.stage)
    moved = unmoved.update(stage=stage, ended_at=ended_at, **fields)
    participant.refresh_from_db(fields=["stage", "ended_at", "qualified_at", "qualifying_clips", "qualifying_misses"])
    return bool(moved)
