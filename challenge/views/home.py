"""The list of one's challenges."""

from typing import cast

from django.contrib.auth.decorators import login_required
from django.db.models import Count, OuterRef, Subquery
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from challenge.accounts.access import ChallengeRequest, challenge_view, challenges_of
from challenge.models import Challenge, Item, Role, Team, User
from challenge.ui.navigation import landing_url
from challenge.ui.pagination import page_of

CARDS_ON_A_PAGE = 24


def count_of(model: type[Item] | type[Team]) -> Subquery:
    rows = model.objects.filter(challenge=OuterRef("pk")).order_by().values("challenge")
    return Subquery(rows.annotate(count=Count("pk")).values("count"))


@login_required
def home(request: HttpRequest) -> HttpResponse:
    user = cast(User, request.user)
    page = page_of(
        request,
        challenges_of(user)
        .prefetch_related("event")
        .annotate(item_count=count_of(Item), team_count=count_of(Team))
        .order_by("id"),
        CARDS_ON_A_PAGE,
    )
    held = list(user.memberships.all())
    inspected = {each.challenge_id for each in held if each.role in (Role.ORGANIZER, Role.AUDITOR)}
    cards = [
        {
            "challenge": challenge,
            "roles": [each.get_role_display() for each in held if each.challenge_id == challenge.pk],
            "shows_counts": user.is_superuser or challenge.pk in inspected,
        }
        for challenge in page
    ]
    return render(request, "challenge/home.html", {"page": page, "cards": cards})


@challenge_view(*Role.values, shows_teams=False)
def open_challenge(request: ChallengeRequest, challenge: Challenge) -> HttpResponse:
    return redirect(landing_url(request.access))
