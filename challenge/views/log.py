"""The audit log."""

from django.http import HttpResponse
from django.shortcuts import render

from challenge.accounts.access import ChallengeRequest, challenge_view
from challenge.models import Challenge
from challenge.ui.pagination import page_of


@challenge_view()
def log(request: ChallengeRequest, challenge: Challenge) -> HttpResponse:
    actions = list(challenge.log.order_by("action").values_list("action", flat=True).distinct())
    entries = challenge.log.select_related("actor")
    if (chosen := request.GET.get("action")) in actions:
        entries = entries.filter(action=chosen)
    return render(
        request, "challenge/log.html", {"page": page_of(request, entries), "actions": actions, "chosen": chosen}
    )
