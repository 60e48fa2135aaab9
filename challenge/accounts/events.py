"""How roles and links reach over an event. A role is held in each of its challenges, and one link opens them all."""

from django.db.models import QuerySet

from challenge.models import Challenge, Event, Membership, Role, SignInLink, Team
from challenge.storage.consistency import lock

STAFF = (Role.ORGANIZER, Role.AUDITOR)


def sharing_people(challenge: Challenge) -> QuerySet[Challenge]:
    """The challenges of its event, or itself alone. It asks the database, so the row may be an old one."""
    event = Challenge.objects.filter(pk=challenge.pk).values("event")
    return Challenge.objects.filter(pk=challenge.pk) | Challenge.objects.filter(event__in=event)


def lock_event(challenge: Challenge) -> Event | None:
    """Locks the challenge's event and then the challenge, which is the order that every writer keeps."""
    list(Event.objects.filter(pk__in=sharing_people(challenge).values("event")).select_for_update(no_key=True))
    event = lock(challenge).event
    return event and lock(event)


def same_role(membership: Membership) -> QuerySet[Membership]:
    """The membership, and its like in the event's other challenges."""
    held = Membership.objects.filter(user=membership.user_id, role=membership.role)
    return held.filter(challenge__in=sharing_people(membership.challenge))


def links_of(membership: Membership) -> QuerySet[SignInLink]:
    return SignInLink.objects.filter(membership__in=same_role(membership))


def latest_links(challenge: Challenge) -> dict[tuple[int, str], SignInLink]:
    """By user and role."""
    links = SignInLink.objects.filter(membership__challenge__in=sharing_people(challenge)).select_related("membership")
    return {(link.user_id, link.membership.role): link for link in links.order_by("pk") if link.membership}


def spread(membership: Membership) -> None:
    """Gives the role in the event's other challenges too. A rater joins each panel by an organizer's choice."""
    user, role, team = membership.user, membership.role, membership.team
    if role in STAFF:
        for challenge in sharing_people(membership.challenge):
            challenge.memberships.get_or_create(user=user, role=role)
    elif team:
        entrant = Team.objects.filter(pk=team.pk).values("entrant")
        for other in Team.objects.filter(entrant__in=entrant):
            other.memberships.get_or_create(challenge_id=other.challenge_id, user=user, role=role)


def keep_links(leaving: Membership) -> None:
    """Before someone leaves one challenge of an event, moves their link to one in which they stay."""
    if staying := same_role(leaving).exclude(pk=leaving.pk).first():
        leaving.links.update(membership=staying)
