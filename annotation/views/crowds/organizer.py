"""The organizer's pages of a crowd: its link, its terms, its participants and their pay."""

from contextlib import nullcontext
from urllib.parse import urlsplit

from django.contrib import messages
from django.db.models import Q
from django.http import FileResponse, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from annotation.domain.crowds import pay
from annotation.domain.crowds.places import release_abandoned
from annotation.domain.crowds.summary import link_paths, summarise_crowd, with_outcome
from annotation.domain.crowds.terms import replace_link, set_terms, usual_crowd
from annotation.domain.monitoring.backgrounds import FEWEST_REPORTED, describe_totals
from annotation.domain.monitoring.check_results import mark_checks
from annotation.models import Crowd, Participant, Study
from annotation.views.forms.crowds import TermsForm
from annotation.views.sheets import serve_sheets
from annotation.views.study_frame import render_study, study_view
from challenge.accounts.access import ChallengeRequest
from challenge.accounts.links import full_url
from challenge.ui.forms import errors_on, posted
from challenge.ui.pagination import page_of

Stage = Participant.Stage


@never_cache
@study_view
def overview(request: ChallengeRequest, study: Study) -> HttpResponse:
    crowd = Crowd.objects.filter(study=study).first()
    if crowd is None:
        return render_study(request, study, "crowd/none")
    crowd.study = study
    summary, site = summarise_crowd(crowd), full_url("/", request).removesuffix("/")
    due = [each for each in pay.list_payments(crowd) if each.is_due]
    context = {
        "crowd": crowd,
        "summary": summary,
        "links": [(code, site + path, summary.batches_left.get(code)) for code, path in link_paths(crowd).items()],
        "is_local": urlsplit(site).hostname in ("localhost", "127.0.0.1", "::1"),
        "outcomes": [(stage, Stage(stage).label, count) for stage, count in summary.outcomes.items()],
        "due": due,
        "total_due": sum(each.amount for each in due),
        "approvals": pay.approval_list(due),
        "bonuses": pay.bonus_list(due),
        "backgrounds": describe_totals(summary.backgrounds),
        "fewest_reported": FEWEST_REPORTED,
    }
    return render_study(request, study, "crowd/overview", **context, **_participants(request, crowd))


def _participants(request: ChallengeRequest, crowd: Crowd) -> dict[str, object]:
    found = crowd.participants.select_related("rater").order_by("-pk")
    if request.GET.get("outcome") in Stage.values:
        found = with_outcome(found, request.GET["outcome"])
    if text := request.GET.get("q", "").replace("\0", "").strip():
        found = found.filter(Q(platform_id__icontains=text) | Q(rater__name__icontains=text))
    page, checks = page_of(request, found), mark_checks(crowd.study)
    payments = pay.list_payments(crowd, list(page))
    rows = [(each, Stage(each.outcome).label, checks.get(each.participant.rater_id)) for each in payments]
    return {"page": page, "rows": rows}


@study_view
def edit_terms(request: ChallengeRequest, study: Study) -> HttpResponse:
    stored = Crowd.objects.filter(study=study).first()
    form = TermsForm(stored or usual_crowd(study), posted(request))
    if form.is_valid():
        with errors_on(form), form.saving(stored) if stored else nullcontext():
            set_terms(study, by=request.user, **form.cleaned_data)
            messages.success(request, _("The shared link's settings are saved."))
            return redirect("study-crowd", study.challenge.slug, study.pk)
    return render_study(request, study, "crowd/terms", form=form, crowd=stored)


@study_view
@require_POST
def renew_link(request: ChallengeRequest, study: Study) -> HttpResponse:
    replace_link(get_object_or_404(Crowd, study=study), by=request.user)
    messages.success(request, _("The old link no longer works. Those who have begun can go on."))
    return redirect("study-crowd", study.challenge.slug, study.pk)


@never_cache
@study_view
def download_pay(request: ChallengeRequest, study: Study, suffix: str) -> FileResponse:
    crowd = get_object_or_404(Crowd, study=study)
    release_abandoned(crowd)
    return serve_sheets([pay.pay_sheet(crowd)], f"{study.challenge.slug}-pay-{study.pk}", suffix)


@study_view
@require_POST
def mark_paid(request: ChallengeRequest, study: Study) -> HttpResponse:
    crowd = get_object_or_404(Crowd, study=study)
    paid = pay.mark_paid(crowd, request.POST.get("keys", "").split(), by=request.user)
    messages.success(request, _("Marked as paid: %(count)s.") % {"count": len(paid)})
    return redirect("study-crowd", study.challenge.slug, study.pk)
