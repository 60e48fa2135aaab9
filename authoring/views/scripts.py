"""Reviewing scripts."""

from django.http import HttpResponse
from django.shortcuts import render

from challenge.accounts.access import ChallengeRequest, challenge_view
from challenge.models import Challenge


@challenge_view(shows_teams=False)
def overview(request: ChallengeRequest, challenge: Challenge) -> HttpResponse:
    return render(request, "authoring/scripts/overview.html")
