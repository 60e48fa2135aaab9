"""The organizer's pages about one submission, and about the replies that count."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_POST

from challenge.accounts.access import ChallengeRequest, challenge_view
from challenge.common.problems import InputError
from challenge.domain.edits import record_provenance
from challenge.domain.hand_ins import accept_as_on_time, may_attach_description
from challenge.domain.imports.twins import Twins
from challenge.domain.teams import count_submission
from challenge.models import Challenge, Submission
from challenge.protocol import Fault
from challenge.readers.drive_summary import describe_drive
from challenge.ui.forms import errors_as_messages, errors_on, posted
from challenge.ui.pagination import page_of
from challenge.ui.reports import report_context
from challenge.views.forms.teams import DescriptionForm, ProvenanceEditForm, ReasonForm

FAULT_TITLES = {
    Fault.MISSING: gettext_lazy("No reply"),
    Fault.WRONG_LANGUAGE: gettext_lazy("Wrong language"),
    Fault.NO_TEXT: gettext_lazy("No text"),
    Fault.NO_AUDIO: gettext_lazy("No usable audio"),
}


def find_submission(challenge: Challenge, number: int) -> Submission:
    return get_object_or_404(Submission.objects.select_related("team", "job"), team__challenge=challenge, pk=number)


def given_reason(request: ChallengeRequest) -> str:
    form = ReasonForm(request.POST)
    if not form.is_valid():
        raise InputError("A reason must be plain text of at most 1,000 characters.")
    return str(form.cleaned_data["reason"])


@challenge_view()
def submission_detail(request: ChallengeRequest, challenge: Challenge, submission_id: int) -> HttpResponse:
    submission = find_submission(challenge, submission_id)
    form = ProvenanceEditForm(posted(request), initial=_provenance_of(submission))
    if form.is_valid():
        with errors_on(form), form.saving(submission, _provenance_of) as stored:
            record_provenance(stored, **form.cleaned_data, actor=request.user)
            messages.success(request, _("Saved."))
            return redirect("submission", challenge.slug, submission.pk)
    may_attach = request.access.can_organize and may_attach_description(submission, by_team=False)
    context = {
        "submission": submission,
        "form": form,
        "twins": Twins(challenge).of(submission),
        "drive": list(describe_drive(submission.drive)) if submission.drive else [],
        "description_form": DescriptionForm() if may_attach else None,
        **report_context(request, submission.report, submission.job),
    }
    return render(request, "challenge/submission.html", context)


def _provenance_of(submission: Submission) -> dict[str, str]:
    return {"hardware": submission.hardware, "run_by": submission.run_by}


@challenge_view()
@require_POST
def make_count(request: ChallengeRequest, challenge: Challenge, submission_id: int) -> HttpResponse:
    with errors_as_messages(request):
        count_submission(find_submission(challenge, submission_id), request.user, given_reason(request))
    return redirect("submission", challenge.slug, submission_id)


@challenge_view()
@require_POST
def pardon(request: ChallengeRequest, challenge: Challenge, submission_id: int) -> HttpResponse:
    with errors_as_messages(request):
        accept_as_on_time(find_submission(challenge, submission_id), request.user, given_reason(request))
    return redirect("submission", challenge.slug, submission_id)


@challenge_view()
def replies(request: ChallengeRequest, challenge: Challenge, team_id: int) -> HttpResponse:
    team = get_object_or_404(challenge.teams, pk=team_id)
    found = team.responses.filter(current=True).select_related("item").defer("item__content")
    shows_all = "all" in request.GET
    page = page_of(request, (found if shows_all else found.exclude(faults=[], found_faults=[])).order_by("item"))
    rows = [(response, [FAULT_TITLES[fault] for fault in response.faults]) for response in page]
    return render(request, "challenge/replies.html", {"team": team, "page": page, "rows": rows, "shows_all": shows_all})
