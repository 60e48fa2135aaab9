"""The organizer's pages about teams."""

from typing import Any

from django.contrib import messages
from django.db import transaction
from django.db.models import Count, OuterRef, Subquery
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from challenge.accounts.access import ChallengeRequest, challenge_view
from challenge.domain.dev_phases import dev_phase_of
from challenge.domain.edits import edit_team, remove_team
from challenge.domain.events.registrations import describe_waiting_teams
from challenge.domain.hand_ins import attempts_left, repeated_submission
from challenge.domain.imports import queue_submission
from challenge.domain.imports.twins import Twins
from challenge.domain.teams import add_team, set_team_status
from challenge.domain.uploads import HandedIn, claim_source
from challenge.models import Challenge, Response, Submission, Team
from challenge.ui.forms import errors_as_messages, errors_on, posted
from challenge.ui.pagination import page_of
from challenge.views.forms.teams import AddTeamsForm, SubmissionImportForm, TeamForm


@challenge_view()
def teams(request: ChallengeRequest, challenge: Challenge) -> HttpResponse:
    form = AddTeamsForm(posted(request))
    if form.is_valid():
        with errors_on(form, "names"), transaction.atomic():
            added = [add_team(challenge, name, actor=request.user) for name in form.cleaned_data["names"]]
            if len(added) == 1:
                return redirect("team", challenge.slug, added[0].pk)
            messages.success(request, _("Teams added: %(count)s.") % {"count": len(added)})
            return redirect("teams", challenge.slug)
    newest = Submission.objects.filter(team=OuterRef("pk")).order_by("-id")
    listed = challenge.teams.select_related("submission").defer("submission__problems")
    page = page_of(
        request,
        listed.annotate(newest_state=Subquery(newest.values("state")[:1]), members=Count("memberships")).order_by("id"),
    )
    penalised = Response.objects.filter(team__in=[team.pk for team in page], current=True).exclude(faults=[])
    counts = dict(penalised.order_by().values_list("team").annotate(Count("id")))
    twins = Twins(challenge)
    rows = [(team, counts.get(team.pk, 0), twins.of(team.submission) if team.submission else []) for team in page]
    context = {"form": form, "page": page, "rows": rows, "waiting": describe_waiting_teams(challenge)}
    return render(request, "challenge/teams.html", context)


@challenge_view()
def team_detail(request: ChallengeRequest, challenge: Challenge, team_id: int) -> HttpResponse:
    team = get_object_or_404(challenge.teams, pk=team_id)
    form = SubmissionImportForm(request)
    if form.is_valid():
        with errors_on(form):
            return redirect("submission", challenge.slug, _queue_import(team, form).pk)
    context = {
        "team": team,
        "form": form,
        "page": page_of(request, team.submissions.select_related("submitted_by").defer("problems"), 20),
        "members": team.memberships.select_related("user"),
        "attempts_left": attempts_left(team),
        "dev_phase": dev_phase_of(challenge),
        "is_measured": any(task.scorers for task in challenge.protocol.tasks),
    }
    return render(request, "challenge/team.html", context)


def _queue_import(team: Team, form: SubmissionImportForm) -> Submission:
    values = form.cleaned_data
    channel = values["channel"] or values["options"].get("channel", "")
    try:
        options = {**values["options"], "transcripts": values["transcripts"], "channel": channel}
        with claim_source(form.origin(), options) as source:
            return queue_submission(
                team, source, form.access.user, hardware=values["hardware"], run_by=values["run_by"]
            )
    except HandedIn as repeat:
        return repeated_submission(team, repeat)


@challenge_view()
def team_details(request: ChallengeRequest, challenge: Challenge, team_id: int) -> HttpResponse:
    team = get_object_or_404(challenge.teams, pk=team_id)
    form = TeamForm(posted(request), initial=_details_of(team))
    if form.is_valid():
        values = form.cleaned_data
        with errors_on(form), form.saving(team, _details_of) as stored:
            others = values["other_names"].splitlines()
            edit_team(stored, values["name"], others, values["architecture_level"], request.user)
            set_team_status(stored, values["status"], request.user, values["reason"])
            messages.success(request, _("Saved."))
            return redirect("team", challenge.slug, team.pk)
    return render(request, "challenge/team_details.html", {"team": team, "form": form})


def _details_of(team: Team) -> dict[str, Any]:
    return {
        "name": team.name,
        "status": team.status,
        "other_names": "\n".join(team.other_names),
        "architecture_level": team.architecture_level,
    }


@challenge_view()
@require_POST
def remove(request: ChallengeRequest, challenge: Challenge, team_id: int) -> HttpResponse:
    team = get_object_or_404(challenge.teams, pk=team_id)
    with errors_as_messages(request):
        remove_team(team, request.user)
        messages.success(request, _("%(name)s was removed.") % {"name": team.name})
    return redirect("teams", challenge.slug)
