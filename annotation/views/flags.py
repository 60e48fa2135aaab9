"""Dismissing a rater's flags, and undoing that."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from annotation.domain.panel.flags import dismiss_flags, undo_dismissal
from annotation.models import Study
from annotation.views.forms.panel import MAX_REASON
from annotation.views.study_frame import go_back, study_view
from challenge.accounts.access import ChallengeRequest
from challenge.common.text import storable_text
from challenge.ui.forms import errors_as_messages


@study_view
@require_POST
def decide(request: ChallengeRequest, study: Study, rater_id: int) -> HttpResponse:
    rater = get_object_or_404(study.challenge.raters, pk=rater_id)
    with errors_as_messages(request):
        if "undo" in request.POST:
            dismissals = {str(each.pk): each for each in study.dismissals.filter(rater=rater)}
            if dismissal := dismissals.get(request.POST["undo"]):
                undo_dismissal(dismissal, by=request.user)
                messages.success(request, _("The dismissal is undone."))
        else:
            # The form names the flags that its page showed, so none that arose since is dismissed unseen.
            reason = storable_text(request.POST.get("reason", ""))[:MAX_REASON]
            dismiss_flags(study, rater, reason, by=request.user, keys=request.POST.getlist("flag"))
            messages.success(request, _("Dismissed. A flag comes back if there is new evidence for it."))
    return go_back(request, "rater", rater.pk)
