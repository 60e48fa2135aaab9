"""Telling teams something: in their portal, and by mail where a mail server is set."""

from typing import Any

from django.db import transaction
from django.db.models import Q, QuerySet

from challenge.accounts.links import full_url
from challenge.common.problems import InputError, Message
from challenge.domain.mail import Words, queue_mail
from challenge.models import Announcement, Challenge, Membership, Role, Team, User
from challenge.models.log import log_action

SUBJECT_CHARACTERS = 200
BODY_CHARACTERS = 10_000


@transaction.atomic
def announce(
    challenge: Challenge,
    subject: Words,
    body: Words = "",
    *,
    team: Team | None = None,
    whole_event: bool = False,
    link: str = "",
    by: User | None = None,
) -> Announcement:
    """Tells the challenge's teams, one of them, or its event's. Each person reads a Message in their own language.

    `link` is the path of a page that the teams may open. Call it in the transaction that makes the change.
    """
    if team and (whole_event or team.challenge_id != challenge.pk):
        raise InputError("An announcement is for one of this challenge's teams, or for all teams.")
    event = challenge.event if whole_event else None
    announcement = challenge.announcements.create(
        event=event, team=team, subject=_stored(subject), body=_stored(body), link=link, author=by
    )
    members = Membership.objects.filter(Q(challenge__event=event) if event else Q(challenge=challenge), role=Role.TEAM)
    if team:
        members = members.filter(team=team)
    readers = User.objects.filter(pk__in=members.values("user")).exclude(email="").prefetch_related("links")
    languages = {user.email: next((each.language for each in user.links.all()), "") for user in readers}
    for address, language in languages.items():
        queue_mail(challenge, address, language, subject, body, full_url(link) if link else "")
    return announcement


@transaction.atomic
def post_announcement(
    challenge: Challenge, subject: str, body: str, *, team: Team | None = None, whole_event: bool = False, by: User
) -> Announcement:
    """An organizer's own words. They are logged, as no other change is."""
    announcement = announce(challenge, subject, body, team=team, whole_event=whole_event, by=by)
    log_action(challenge, by, "announcement.posted", Message("Announced “%(subject)s”.", subject=subject))
    return announcement


@transaction.atomic
def remove_announcement(announcement: Announcement, *, by: User | None) -> None:
    """Takes it out of the portal. Its mail is not called back."""
    subject = announcement.subject
    subject = Message.from_json(subject) if isinstance(subject, dict) else subject
    message = Message("Removed the announcement “%(subject)s”.", subject=subject)
    log_action(announcement.challenge, by, "announcement.removed", message)
    announcement.delete()


def announcements_in(challenge: Challenge) -> QuerySet[Announcement]:
    """All that shows in some portal of the challenge, newest first."""
    shown = Q(challenge=challenge) | Q(event=challenge.event_id) if challenge.event_id else Q(challenge=challenge)
    return Announcement.objects.filter(shown)


def announcements_for(challenge: Challenge, team_id: int | None) -> QuerySet[Announcement]:
    return announcements_in(challenge).filter(Q(team=None) | Q(team=team_id))


def _stored(words: Words) -> Any:
    return words.to_json() if isinstance(words, Message) else words
