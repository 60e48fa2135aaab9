"""What a hand-in must come with, and the pages on which a team leaves or comes back."""

from collections.abc import Callable
from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _

from challenge.accounts.access import ChallengeRequest, challenge_view
from challenge.domain.departures import disqualify_team, reinstate_team, withdraw_team
from challenge.domain.requirements import lacking_submissions, set_requirements
from challenge.models import Challenge, Role
from challenge.ui.forms import errors_on, posted
from challenge.views.forms.rules import DepartureForm, RequirementsForm
from challenge.views.portal import own_team


@challenge_view()
def requirements(request: ChallengeRequest, challenge: Challenge) -> HttpResponse:
    form = RequirementsForm(posted(request), initial=_requirements_of(challenge))
    if form.is_valid():
        with errors_on(form), form.saving(challenge, _requirements_of) as stored:
            values = form.cleaned_data
            set_requirements(stored, values["description"], values["image_digest"], request.user)
            messages.success(request, _("Saved."))
            return redirect("rules", challenge.slug)
    context = {"form": form, "lacking": lacking_submissions(challenge)}
    return render(request, "challenge/rules/requirements.html", context)


def _requirements_of(challenge: Challenge) -> dict[str, Any]:
    return {"description": challenge.requires_description, "image_digest": challenge.requires_image_digest}


@challenge_view()
def departure(request: ChallengeRequest, challenge: Challenge, team_id: int) -> HttpResponse:
    team = get_object_or_404(challenge.teams, pk=team_id)
    steps: dict[str, Callable[..., None]] = {
        "disqualify": disqualify_team,
        "withdraw": withdraw_team,
        "reinstate": reinstate_team,
    }
    form = DepartureForm(posted(request))
    if form.is_valid() and (step := steps.get(request.POST.get("step", ""))):
        with errors_on(form):
            step(team, form.cleaned_data["reason"], request.user)
            messages.success(request, _("Saved."))
            return redirect("team-departure", challenge.slug, team.pk)
    return render(request, "challenge/rules/departure.html", {"team": team, "form": form})


@challenge_view(Role.TEAM)
def withdraw(request: ChallengeRequest, challenge: Challenge) -> HttpResponse:
    team = own_team(request)
    form = DepartureForm(posted(request))
    if form.is_valid():
        with errors_on(form):
            withdraw_team(team, form.cleaned_data["reason"], request.user, by_team=True)
            return redirect("portal", challenge.slug)
    return render(request, "challenge/rules/withdraw.html", {"team": team, "form": form})
