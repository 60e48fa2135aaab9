"""A team's own pages, and the downloads that it shares with the organizers."""

from typing import Any

from django.contrib import messages
from django.core.files.storage import default_storage
from django.http import Http404, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from challenge.accounts.access import Access, ChallengeRequest, challenge_view
from challenge.common.problems import Report
from challenge.domain.announcements import announcements_for
from challenge.domain.deadlines import describe_deadline, describe_zone, is_past_deadline
from challenge.domain.dev_phases import dev_phase_of
from challenge.domain.hand_ins import attach_description, attempts_left, hand_in, may_attach_description
from challenge.domain.team_inputs import hold_back, inputs_name, prepare_inputs
from challenge.domain.team_protocol import can_check_against_inputs
from challenge.jobs.workers import served_queues
from challenge.models import Challenge, Role, Submission, Team
from challenge.ui.downloads import serve_download, serve_protocol
from challenge.ui.forms import errors_as_messages, errors_on
from challenge.ui.pagination import page_of
from challenge.ui.reports import report_context
from challenge.views.forms.teams import DescriptionForm, HandInForm


def own_team(request: ChallengeRequest) -> Team:
    return get_object_or_404(request.access.challenge.teams, pk=request.access.team_id)


def inputs_context(access: Access) -> dict[str, Any]:
    challenge = access.challenge
    if challenge.held_back and not access.can_inspect:
        return {"is_held_back": True}
    if not challenge.testset_digest:
        return {}
    if job := prepare_inputs(challenge):
        return {"inputs_job": job, "unserved": sorted({job.queue} - served_queues())}
    return {"inputs_size": default_storage.size(inputs_name(challenge))}


@challenge_view(Role.TEAM)
def portal(request: ChallengeRequest, challenge: Challenge) -> HttpResponse:
    team = own_team(request)
    form = HandInForm(request)
    if form.is_valid():
        names = ("description", "image_digest", "hardware", "run_by", "channel")
        details = {name: form.cleaned_data[name] for name in names}
        with errors_on(form):
            submission = hand_in(team, form.received_upload(), request.user, **details)
            return redirect("portal-submission", challenge.slug, submission.pk)
    context = {
        "team": team,
        "form": form,
        "announcements": list(announcements_for(challenge, team.pk)[:3]),
        "page": page_of(request, team.submissions.select_related("submitted_by").defer("problems"), 20),
        "attempts_left": attempts_left(team),
        "dev_phase": dev_phase_of(challenge),
        "zone": describe_zone(challenge),
        "is_checking": team.submissions.filter(by_team=True, state=Submission.State.WAITING).exists(),
        "deadline": describe_deadline(challenge),
        "is_past_deadline": is_past_deadline(challenge),
        "checks_against_inputs": can_check_against_inputs(challenge.protocol),
        **inputs_context(request.access),
    }
    return render(request, "challenge/portal/portal.html", context)


@challenge_view(Role.TEAM)
@require_safe
def own_submission(request: ChallengeRequest, challenge: Challenge, submission_id: int) -> HttpResponse:
    team = own_team(request)
    submission = get_object_or_404(team.submissions, pk=submission_id)
    # The report of an organizer's import can name the items that the blind layout hides.
    report = submission.report if submission.by_team else Report()
    context = {
        "submission": submission,
        "dev_phase": dev_phase_of(challenge),
        "hides_report": not submission.by_team,
        "description_form": DescriptionForm() if may_attach_description(submission, by_team=True) else None,
        **report_context(request, report, submission.job),
    }
    return render(request, "challenge/portal/submission.html", context)


@challenge_view(Role.ORGANIZER, Role.TEAM, shows_teams=False)
@require_safe
def inputs(request: ChallengeRequest, challenge: Challenge) -> HttpResponse:
    return render(request, "challenge/portal/inputs.html", inputs_context(request.access))


@challenge_view(shows_teams=False)
@require_POST
def hold_inputs(request: ChallengeRequest, challenge: Challenge) -> HttpResponse:
    hold_back(challenge, "open" not in request.POST, request.user)
    return redirect("inputs", challenge.slug)


@challenge_view(Role.ORGANIZER, Role.TEAM, shows_teams=False)
@require_safe
def download_inputs(request: ChallengeRequest, challenge: Challenge) -> HttpResponseBase:
    if "inputs_size" not in inputs_context(request.access):
        return redirect("inputs", challenge.slug)
    return serve_download(request, inputs_name(challenge), f"{challenge.slug}-inputs.zip")


@challenge_view(Role.ORGANIZER, Role.TEAM, shows_teams=False)
@require_safe
def download_protocol(request: ChallengeRequest, challenge: Challenge) -> HttpResponse:
    return serve_protocol(challenge)


@challenge_view(Role.ORGANIZER, Role.TEAM)
def description(request: ChallengeRequest, challenge: Challenge, submission_id: int) -> HttpResponseBase:
    """GET downloads a submission's PDF, and POST replaces it."""
    by_team = not request.access.allows(Role.ORGANIZER, request.method or "")
    teams = challenge.teams.filter(pk=request.access.team_id or 0) if by_team else challenge.teams.all()
    submission = get_object_or_404(Submission, team__in=teams, pk=submission_id)
    if request.method != "POST":
        if not submission.description:
            raise Http404
        return serve_download(request, str(submission.description), f"{submission.team.name} system description.pdf")
    form = DescriptionForm(request.POST, request.FILES)
    if form.is_valid():
        with errors_as_messages(request):
            attach_description(submission, form.cleaned_data["description"], request.user, by_team=by_team)
            messages.success(request, _("Saved."))
    else:
        messages.error(request, _("The system description must be a PDF."))
    return redirect("portal-submission" if by_team else "submission", challenge.slug, submission.pk)
