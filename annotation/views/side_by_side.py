"""Making a side-by-side test."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _

from annotation.domain.trials.plans import create_comparison
from annotation.views.forms.side_by_side import DesignForm
from challenge.accounts.access import ChallengeRequest, challenge_view
from challenge.models import Challenge
from challenge.ui.forms import errors_on, posted


@challenge_view()
def new(request: ChallengeRequest, challenge: Challenge) -> HttpResponse:
    form = DesignForm(challenge, posted(request))
    if form.is_valid():
        with errors_on(form):
            study = create_comparison(challenge, form.design(), name=form.cleaned_data["name"], by=request.user)
            messages.success(request, _("The test is planned. Go through its settings, then open it."))
            return redirect("study", challenge.slug, study.pk)
    return render(request, "annotation/panel/side_by_side.html", {"form": form, "teams": len(form.candidates)})
