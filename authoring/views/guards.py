"""Who may build a test set, and under which protocols."""

from functools import wraps
from typing import Any

from django.http.response import HttpResponseBase
from django.shortcuts import render

from authoring.assembly.rules import can_assemble
from challenge.accounts.access import ChallengeRequest, View, challenge_view
from challenge.models import Challenge


def authoring_view(view: View) -> View:
    """An organizer's page that, under a protocol whose layout cannot be assembled, says only that."""

    @challenge_view(shows_teams=False)
    @wraps(view)
    def guarded(request: ChallengeRequest, challenge: Challenge, **arguments: Any) -> HttpResponseBase:
        if not can_assemble(challenge.protocol):
            return render(request, "authoring/scripts/unsuited.html")
        return view(request, challenge, **arguments)

    return guarded
