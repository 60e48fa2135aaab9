"""A study's state and settings."""

from collections.abc import Callable
from functools import partial

from django.contrib import messages
from django.http import HttpResponse, HttpResponseBadRequest
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from annotation.domain.panel.lifecycle import change_settings, close_study, open_study, pause_study
from annotation.models import Study
from annotation.views.forms.panel import SettingsForm
from annotation.views.study_frame import go_back, render_study, study_view
from challenge.accounts.access import ChallengeRequest
from challenge.ui.forms import errors_as_messages, errors_on, posted

# Only "Reopen rating" opens a closed study, since "Open rating" may be pressed on a page from before the closing.
MOVES: dict[str, Callable[..., None]] = {
    "open": partial(open_study, reopen=False),
    "reopen": open_study,
    "paused": pause_study,
    "closed": close_study,
}


@study_view
@require_POST
def set_state(request: ChallengeRequest, study: Study) -> HttpResponse:
    move = MOVES.get(request.POST.get("state", ""))
    if move is None:
        return HttpResponseBadRequest()
    with errors_as_messages(request):
        move(study, by=request.user)
    return go_back(request, "study", study.pk)


@study_view
def edit(request: ChallengeRequest, study: Study) -> HttpResponse:
    form = SettingsForm(study, posted(request))
    if form.is_valid():
        with errors_on(form), form.saving(study, form.stored_values):
            change_settings(study, by=request.user, **form.settings())
            messages.success(request, _("The settings are saved. They apply from each rater's next clip."))
            return redirect("study-settings", study.challenge.slug, study.pk)
    return render_study(request, study, "settings", form=form)
