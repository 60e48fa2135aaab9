"""Pausing and excluding raters. Both free the rater's clips for others, and both can be undone."""

from django.db import transaction
from django.utils import timezone

from annotation.assignment.pool import recount, return_assignments
from annotation.models import Exclusion, Rater
from challenge.log import log_action
from challenge.models import User
from challenge.problems import InputError, Message


@transaction.atomic
def pause_rater(rater: Rater, *, by: User | None, reason: str = "") -> None:
    """They get no more clips. Their ratings still count."""
    if not _move(rater, Rater.State.PAUSED, only_from=[Rater.State.ACTIVE]):
        raise InputError("%(name)s is not active.", name=rater.name)
    return_assignments(rater)
    log_action(rater.challenge, by, "rater.paused", Message("Paused the rater %(name)s.", name=rater.name), reason)


@transaction.atomic
def resume_rater(rater: Rater, *, by: User | None) -> None:
    if not _move(rater, Rater.State.ACTIVE, only_from=[Rater.State.PAUSED]):
        raise InputError("%(name)s is not paused.", name=rater.name)
    log_action(rater.challenge, by, "rater.resumed", Message("Let the rater %(name)s go on.", name=rater.name))


@transaction.atomic
def exclude_rater(rater: Rater, reason: str, *, by: User | None) -> None:
    """Their ratings leave the scores of every study but are kept, and their clips are rated again by others."""
    reason = require_reason(reason)
    if not _move(rater, Rater.State.EXCLUDED, only_from=[Rater.State.ACTIVE, Rater.State.PAUSED]):
        raise InputError("%(name)s is excluded already.", name=rater.name)
    Exclusion.objects.create(challenge=rater.challenge, rater=rater, reason=reason, author=by)
    return_assignments(rater)
    _recount_studies(rater)
    log_action(rater.challenge, by, "rater.excluded", Message("Excluded the rater %(name)s.", name=rater.name), reason)


@transaction.atomic
def restore_rater(rater: Rater, reason: str, *, by: User | None) -> None:
    """Undoes an exclusion. Ratings that others made in their place go on counting too."""
    reason = require_reason(reason)
    if not _move(rater, Rater.State.ACTIVE, only_from=[Rater.State.EXCLUDED]):
        raise InputError("%(name)s is not excluded.", name=rater.name)
    rater.exclusions.filter(lifted_at=None).update(lifted_at=timezone.now(), lifted_by=by, lifted_reason=reason)
    _recount_studies(rater)
    log_action(rater.challenge, by, "rater.restored", Message("Restored the rater %(name)s.", name=rater.name), reason)


def require_reason(reason: str) -> str:
    if not reason.strip():
        raise InputError("Give a reason. It goes into the log and into every release.")
    return reason.strip()


def _move(rater: Rater, state: str, only_from: list[str]) -> bool:
    moved = Rater.objects.filter(pk=rater.pk, state__in=only_from).update(state=state)
    rater.refresh_from_db(fields=["state"])
    return bool(moved)


def _recount_studies(rater: Rater) -> None:
    for study in rater.challenge.studies.all():
        recount(study)
