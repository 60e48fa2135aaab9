"""Who may do what. Every page of a challenge goes through `challenge_view`."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from typing import Any

from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import Http404, HttpRequest
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, render

from challenge.models import Challenge, Membership, Role, User

View = Callable[..., HttpResponseBase]
SAFE_METHODS = ("GET", "HEAD", "OPTIONS")


@dataclass(frozen=True)
class Access:
    """The roles of one user in one challenge. A site administrator is an organizer of all."""

    challenge: Challenge
    user: User
    roles: frozenset[str]
    team_id: int | None
    hides_teams: bool

    @property
    def can_organize(self) -> bool:
        return Role.ORGANIZER in self.roles

    @property
    def can_inspect(self) -> bool:
        return self.can_organize or Role.AUDITOR in self.roles

    def allows(self, role: str, method: str = "GET") -> bool:
        """An auditor may read whatever an organizer may."""
        return role in self.roles or (role == Role.ORGANIZER and self.can_inspect and method in SAFE_METHODS)


class ChallengeRequest(HttpRequest):
    """The type of the request that a `challenge_view` gets."""

    user: User
    access: Access
    htmx: Any


def access_to(challenge: Challenge, user: User) -> Access:
    return _access(challenge, user, list(challenge.memberships.filter(user=user.pk)))


def _access(challenge: Challenge, user: User, held: list[Membership]) -> Access:
    roles = {membership.role for membership in held} | ({Role.ORGANIZER.value} if user.is_superuser else set())
    team_id = next((membership.team_id for membership in held if membership.team_id), None)
    return Access(challenge, user, frozenset(roles), team_id, any(membership.hides_teams for membership in held))


def find_access(slug: str, user: User) -> Access:
    """Raises Http404 for an outsider, who must not learn that the challenge exists."""
    held = list(Membership.objects.filter(challenge__slug=slug, user=user.pk).select_related("challenge"))
    if not held and not user.is_superuser:
        raise Http404
    return _access(held[0].challenge if held else get_object_or_404(Challenge, slug=slug), user, held)


def challenges_of(user: User) -> QuerySet[Challenge]:
    if user.is_superuser:
        return Challenge.objects.all()
    return Challenge.objects.filter(memberships__user=user).distinct()


def challenge_view(*roles: str, shows_teams: bool = True) -> Callable[[View], View]:
    """Turns the URL's slug into the view's `challenge` argument, for those who hold one of the roles.

    The default is organizers, and auditors for reading. An organizer's page is withheld from one who hides team
    names from themselves, unless it says `shows_teams=False`.
    """
    wanted = roles or (Role.ORGANIZER,)

    def decorate(view: View) -> View:
        @login_required
        @wraps(view)
        def guarded(request: Any, slug: str, **arguments: Any) -> HttpResponseBase:
            access = find_access(slug, request.user)
            request.access = access
            if not any(access.allows(role, request.method) for role in wanted):
                raise PermissionDenied
            if shows_teams and access.hides_teams and Role.ORGANIZER in wanted:
                return render(request, "humdial/overview/teams_hidden.html", status=403)
            return view(request, access.challenge, **arguments)

        return guarded

    return decorate


def require_administrator(request: HttpRequest) -> None:
    if not request.user.is_superuser:
        raise PermissionDenied


def administrator_view(view: View) -> View:
    """Admits only site administrators. It guards what affects more than one challenge."""

    @login_required
    @wraps(view)
    def guarded(request: HttpRequest, **arguments: Any) -> HttpResponseBase:
        require_administrator(request)
        return view(request, **arguments)

    return guarded
