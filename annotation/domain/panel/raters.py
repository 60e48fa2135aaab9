"""Pausing and excluding raters. Each frees the rater's clips for others, and undoing one undoes only that one."""

from django.db import transaction
from django.utils import timezone

from annotation.domain.assignment.pool import recount, return_assignments
from annotation.models import Exclusion, Rater
from challenge.common.problems import InputError, Message
from challenge.models import User
from challenge.models.log import log_action

_DECIDED = ["state", "paused_by_organizer", "link_revoked"]


@transaction.atomic
def pause_rater(rater: Rater, *, by: User | None, reason: str = "") -> None:
    """They get no more clips. Their ratings still count."""
    if _catch_up(rater) != Rater.State.ACTIVE:
        raise InputError("%(name)s is not active.", name=rater.name)
    rater.paused_by_organizer = True
    _settle(rater, excluded=False)
    log_action(rater.challenge, by, "rater.paused", Message("Paused the rater %(name)s.", name=rater.name), reason)


@transaction.atomic
def resume_rater(rater: Rater, *, by: User | None) -> None:
    """Undoes a pause. A rater whose link is revoked too goes on once they have a new one."""
    if _catch_up(rater) != Rater.State.PAUSED:
        raise InputError("%(name)s is not paused.", name=rater.name)
    if rater.link_revoked and not rater.paused_by_organizer:
        raise InputError("The link of %(name)s is revoked. Make a new link to let them go on.", name=rater.name)
    rater.paused_by_organizer = False
    _settle(rater, excluded=False)
    log_action(rater.challenge, by, "rater.resumed", Message("Let the rater %(name)s go on.", name=rater.name))


@transaction.atomic
def mark_link_revoked(rater: Rater, revoked: bool) -> None:
    """A rater is paused for as long as their link is revoked, so that their share of the work goes to others."""
    excluded = _catch_up(rater) == Rater.State.EXCLUDED
    rater.link_revoked = revoked
    _settle(rater, excluded=excluded)


@transaction.atomic
def exclude_rater(rater: Rater, reason: str, *, by: User | None) -> None:
    """Their ratings leave the scores of every study but are kept, and their clips are rated again by others."""
    reason = require_reason(reason)
    if _catch_up(rater) == Rater.State.EXCLUDED:
        raise InputError("%(name)s is excluded already.", name=rater.name)
    Exclusion.objects.create(challenge=rater.challenge, rater=rater, reason=reason, author=by)
    _settle(rater, excluded=True)
    _recount_studies(rater)
    log_action(rater.challenge, by, "rater.excluded", Message("Excluded the rater %(name)s.", name=rater.name), reason)


@transaction.atomic
def restore_rater(rater: Rater, reason: str, *, by: User | None) -> None:
    """Undoes an exclusion, but no pause or revocation. Ratings that others made in their place go on counting too."""
    reason = require_reason(reason)
    if _catch_up(rater) != Rater.State.EXCLUDED:
        raise InputError("%(name)s is not excluded.", name=rater.name)
    rater.exclusions.filter(lifted_at=None).update(lifted_at=timezone.now(), lifted_by=by, lifted_reason=reason)
    _settle(rater, excluded=False)
    _recount_studies(rater)
    log_action(rater.challenge, by, "rater.restored", Message("Restored the rater %(name)s.", name=rater.name), reason)


def require_reason(reason: str) -> str:
    if not reason.strip():
        raise InputError("Give a reason. It goes into the log and into every release.")
    return reason.strip()


def _catch_up(rater: Rater) -> str:
    """Locks the rater, and returns their state as it is stored."""
    # Not FOR UPDATE, which would make the rater's own save wait while it holds a lock that we need next.
    rater.refresh_from_db(fields=_DECIDED, from_queryset=Rater.objects.select_for_update(no_key=True))
    return rater.state


def _settle(rater: Rater, *, excluded: bool) -> None:
    """The one place that works out a rater's state from the decisions that are in force."""
    if excluded:
        rater.state = Rater.State.EXCLUDED
    else:
        rater.state = Rater.State.PAUSED if rater.paused_by_organizer or rater.link_revoked else Rater.State.ACTIVE
    rater.save(update_fields=_DECIDED)
    if rater.state != Rater.State.ACTIVE:
        return_assignments(rater)


def _recount_studies(rater: Rater) -> None:
    for study in rater.challenge.studies.all():
        recount(study)
