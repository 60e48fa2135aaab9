"""A challenge's first page, with its checklist."""

from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_safe

from challenge.accounts.access import ChallengeRequest, challenge_view
from challenge.models import Challenge, Role
from challenge.ui.navigation import landing_url
from humdial.domain.checklist import build_checklist


@challenge_view(*Role.values, shows_teams=False)
@require_safe
def overview(request: ChallengeRequest, challenge: Challenge) -> HttpResponse:
    if not request.access.can_inspect:
        return redirect(landing_url(request.access))
    steps = build_checklist(challenge)
    needed = [step for step in steps if not step.optional]
    context = {
        "steps": steps,
        "next_step": next((step for step in needed if not step.done), None),
        "steps_done": sum(step.done for step in needed),
        "steps_needed": len(needed),
        "can_compare": not challenge.protocol.side_by_side and challenge.teams.exclude(submission=None).count() > 1,
    }
    return render(request, "humdial/overview/overview.html", context)
