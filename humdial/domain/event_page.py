"""What an event shows to the public."""

from dataclasses import dataclass

from django.contrib.auth.models import AnonymousUser
from django.http import Http404
from django.shortcuts import get_object_or_404
from django.urls import reverse

from challenge.accounts.access import access_to, challenges_of
from challenge.common.problems import Message
from challenge.domain.deadlines import describe_deadline
from challenge.domain.dev_phases import is_dev_phase
from challenge.domain.events.settings import tracks_of
from challenge.models import Challenge, Event, Role, User
from scoring.domain.releases.publication import public_releases


@dataclass(frozen=True)
class Listing:
    challenge: Challenge
    deadline: Message
    results: str  # the path of its public leaderboard, if it has one
    is_own: bool  # the visitor has a role in it
    is_live: bool  # it is a dev phase, and the visitor may see its live leaderboard


def find_event(slug: str, visitor: User | AnonymousUser) -> Event:
    """Until its page is shown, an event exists only for its own people."""
    event = get_object_or_404(Event, slug=slug)
    if not event.is_public and not _own_challenges(event, visitor):
        raise Http404
    return event


def list_tracks(event: Event, visitor: User | AnonymousUser) -> dict[str, list[Listing]]:
    """It names no team, since a release may show them under pseudonyms."""
    own = _own_challenges(event, visitor)
    return {
        track: [
            Listing(each, describe_deadline(each), _results_path(each), each in own, _sees_live(each, visitor))
            for each in challenges
        ]
        for track, challenges in tracks_of(event).items()
    }


def _sees_live(challenge: Challenge, visitor: User | AnonymousUser) -> bool:
    if not isinstance(visitor, User) or not is_dev_phase(challenge):
        return False
    access = access_to(challenge, visitor)
    return access.can_inspect or access.allows(Role.TEAM)


def _results_path(challenge: Challenge) -> str:
    return reverse("public-leaderboard", args=[challenge.slug]) if public_releases(challenge).exists() else ""


def _own_challenges(event: Event, visitor: User | AnonymousUser) -> list[Challenge]:
    return list(challenges_of(visitor).filter(event=event)) if visitor.is_authenticated else []
