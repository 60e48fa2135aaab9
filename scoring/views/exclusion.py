"""Excluding or restoring a rater, with a preview of what that does to the scores."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _

from annotation.domain.monitoring.raters import report_rater
from annotation.domain.panel.raters import exclude_rater, restore_rater
from annotation.views.forms.panel import ReasonForm
from challenge.accounts.access import ChallengeRequest, challenge_view
from challenge.models import Challenge
from challenge.ui.forms import errors_on, posted
from scoring.domain.exclusion_preview import preview_change


@challenge_view(shows_teams=False)
def exclusion(request: ChallengeRequest, challenge: Challenge, rater_id: int) -> HttpResponse:
    rater = get_object_or_404(challenge.raters, pk=rater_id)
    form = ReasonForm(posted(request))
    if form.is_valid():
        with errors_on(form):
            # The form says which it means, so that sending it twice does not undo it.
            if "restore" in request.POST:
                restore_rater(rater, form.cleaned_data["reason"], by=request.user)
                done = _("The ratings of %(name)s count again.")
                if rater.state == rater.State.PAUSED:
                    messages.info(
                        request, _("Only the exclusion is undone: a pause or a revoked link stays as it was.")
                    )
            else:
                exclude_rater(rater, form.cleaned_data["reason"], by=request.user)
                done = _("%(name)s is excluded, and their clips go to other raters. You can undo this.")
            messages.success(request, done % {"name": rater.name})
            return redirect("rater", challenge.slug, rater.pk)

    preview = preview_change(rater)
    teams = preview.teams
    if request.access.hides_teams:  # The leaderboard's order would tell the standings.
        teams = sorted(teams, key=lambda team: [change.difference or 0 for change in team.changes])
    reports = [(study, report_rater(study, rater)) for study in challenge.studies.all()]
    flagged = [(study, report.concerns) for study, report in reports if report and report.concerns]
    context = {"rater": rater, "form": form, "preview": preview, "teams": teams, "flagged": flagged}
    return render(request, "annotation/panel/exclusion.html", context)
