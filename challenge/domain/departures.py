"""A team leaves a challenge, by disqualification or by withdrawing, and may be reinstated.

While it is out, none of its submissions counts. That alone keeps it from raters, judges and every figure.
"""

from django.db import transaction
from django.urls import reverse

from challenge.common.problems import InputError, Message
from challenge.domain.announcements import announce
from challenge.domain.signals import responses_changed
from challenge.domain.teams import make_current, set_team_status
from challenge.models import Challenge, Departure, Team, User
from challenge.models.log import log_action
from challenge.storage.consistency import lock

REASON_CHARACTERS = 1000


def disqualify_team(team: Team, reason: str, by: User | None = None) -> None:
    """The reason is published with the results."""
    _depart(team, Team.Status.DISQUALIFIED, reason, by, by_team=False)


def withdraw_team(team: Team, reason: str, by: User | None = None, *, by_team: bool = False) -> None:
    """An organizer's reason is published with the results. A team's own is for the organizers alone."""
    _depart(team, Team.Status.WITHDRAWN, reason, by, by_team=by_team)


@transaction.atomic
def reinstate_team(team: Team, reason: str, by: User | None = None) -> None:
    """Its status and its submission come back, with all their evidence."""
    reason, stored = _checked(reason), lock(team)
    if departure := Departure.objects.filter(team=stored).first():
        departure.delete()
        message = Message("%(team)s takes part again.", team=stored.name)
        stored.status = Team.Status.RANKED if departure.status == Team.Status.BASELINE else departure.status
        stored.save(update_fields=["status"])
        if departure.submission:
            make_current(departure.submission, by)
            stored.refresh_from_db()
        # This refuses a second baseline, and keeps the rank that an organizer gave a late team.
        set_team_status(stored, departure.status, by)
        _record(stored, "team.reinstated", message, reason, by)
    team.refresh_from_db()


@transaction.atomic
def _depart(team: Team, status: str, reason: str, by: User | None, *, by_team: bool) -> None:
    reason, stored = _checked(reason), lock(team)
    if stored.is_out and stored.status != status:
        raise InputError("%(team)s is out of this challenge already.", team=stored.name)
    if not stored.is_out:
        Departure.objects.create(
            team=stored, status=stored.status, submission=stored.submission, reason=reason, by_team=by_team, author=by
        )
        stored.status, stored.submission = status, None
        stored.save(update_fields=["status", "submission"])
        stored.responses.filter(current=True).update(current=False)
        if status == Team.Status.DISQUALIFIED:
            message = Message("%(team)s was disqualified.", team=stored.name)
        else:
            message = Message("%(team)s has withdrawn.", team=stored.name)
        _record(stored, f"team.{status}", message, reason, by)
    team.refresh_from_db()


def _checked(reason: str) -> str:
    if not 0 < len(reason.strip()) <= REASON_CHARACTERS:
        raise InputError("Give a reason of at most %(limit)s characters.", limit=REASON_CHARACTERS)
    return reason.strip()


def _record(team: Team, action: str, message: Message, reason: str, by: User | None) -> None:
    challenge = team.challenge
    log_action(challenge, by, action, message, reason)
    announce(challenge, message, reason, team=team, link=reverse("portal", args=[challenge.slug]), by=by)
    responses_changed.send(Challenge, challenge=challenge)
