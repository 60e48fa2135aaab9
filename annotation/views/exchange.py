"""Importing ratings, and making kits."""

from django.contrib import messages
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import Count
from django.http import FileResponse, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from annotation.domain.exchange import jobs
from annotation.domain.exchange.kits import withdraw_kit
from annotation.domain.exchange.uploads import receive_tables
from annotation.domain.panel.invitations import add_raters
from annotation.domain.panel.invitee_lists import read_typed_list
from annotation.domain.studies import study_dimensions
from annotation.models import Assignment, Source, Study
from annotation.views.forms.panel import KitForm
from annotation.views.preview import preview_upload
from annotation.views.study_frame import plain_study_view, render_study, study_view
from challenge.accounts.access import ChallengeRequest
from challenge.common.problems import Report
from challenge.domain.uploads import claim_source
from challenge.jobs.workers import served_queues
from challenge.models import Job
from challenge.ui.forms import errors_as_messages, errors_on

JOBS_SHOWN = 8
PROBLEMS_SHOWN = 200


@plain_study_view
def page(request: ChallengeRequest, study: Study) -> HttpResponse:
    here = redirect("study-exchange", study.challenge.slug, study.pk)
    if "preview" in request.GET and request.access.can_organize:
        with errors_as_messages(request):
            return preview_upload(request, study, request.GET["preview"])
        return here
    form = KitForm(study, request.POST if "make_kit" in request.POST else None)
    if form.is_valid():
        with errors_on(form):
            _queue_kit(request, study, form)
            return here
    elif request.method == "POST" and not form.is_bound:
        with errors_as_messages(request):
            upload = receive_tables(study.challenge, request.user, request.FILES.getlist("files"))
            if "preview" in request.POST:
                return redirect(f"{request.path}?preview={upload.pk}")
            with claim_source(upload) as source:
                jobs.queue_import(study, source, by=request.user)
        return here

    recent = list(jobs.jobs_of(study)[:JOBS_SHOWN])
    is_working = not all(job.finished for job in recent)
    held = study.assignments.filter(source=Source.KIT, state=Assignment.State.OPEN)
    context = {
        "form": form,
        "dimensions": study_dimensions(study),
        "jobs": [(job, *_problems_of(job)) for job in recent],
        "is_working": is_working,
        "no_worker": is_working and "default" not in served_queues(),
        "kits_out": held.values("rater", "rater__name").annotate(clips=Count("pk")).order_by("rater"),
    }
    return render_study(request, study, "parts/exchanges" if request.htmx else "exchange", **context)


@study_view
def download_kit(request: ChallengeRequest, study: Study, job_id: int) -> HttpResponseBase:
    job = get_object_or_404(jobs.jobs_of(study), pk=job_id, kind=jobs.KIT, state=Job.State.DONE)
    try:
        archive = default_storage.open(job.result["file"], "rb")
    except FileNotFoundError:
        messages.error(request, _("This kit is no longer kept. Make a new one: it holds the clips that are still out."))
        return redirect("study-exchange", study.challenge.slug, study.pk)
    return FileResponse(archive, as_attachment=True, filename=f"rating-kit-{job.pk}.zip")


@study_view
@require_POST
def withdraw(request: ChallengeRequest, study: Study, rater_id: int) -> HttpResponse:
    withdraw_kit(study, get_object_or_404(study.challenge.raters, pk=rater_id), by=request.user)
    messages.success(request, _("These clips can now go to other raters."))
    return redirect("study-exchange", study.challenge.slug, study.pk)


@transaction.atomic
def _queue_kit(request: ChallengeRequest, study: Study, form: KitForm) -> None:
    raters = list(form.cleaned_data["raters"])
    if typed := form.cleaned_data["names"]:
        listed = read_typed_list(typed, form.cleaned_data["language"], study.challenge.protocol.languages)
        raters += add_raters(study.challenge, listed)
    jobs.queue_kit(study, raters, clips_each=form.cleaned_data["clips_each"], by=request.user)


def _problems_of(job: Job) -> tuple[list[object], int]:
    """The first problems, and how many more there are."""
    problems = Report.from_json(job.result["warnings"] if job.result else job.problems).problems
    return list(problems[:PROBLEMS_SHOWN]), max(0, len(problems) - PROBLEMS_SHOWN)
