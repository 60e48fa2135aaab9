"""Importing ratings, and making kits."""

import secrets
from pathlib import Path

from django.conf import settings
from django.contrib import messages
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.db.models import Count
from django.http import FileResponse, Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from annotation.exchange import jobs
from annotation.exchange.kits import withdraw_kit
from annotation.models import Assignment, Source, Study
from annotation.panel.forms import KitForm
from annotation.panel.invitations import add_raters
from annotation.panel.lists import read_typed_list
from annotation.panel.views.common import render_study, study_view
from annotation.studies import study_dimensions
from challenge.access import ChallengeRequest
from challenge.imports import sources
from challenge.jobs.workers import served_queues
from challenge.models import Job
from challenge.pages.forms import errors_as_messages, errors_on
from challenge.problems import InputError, Report
from challenge.tables.reading import refuse_large_table

JOBS_SHOWN = 8
PROBLEMS_SHOWN = 200


@study_view
def page(request: ChallengeRequest, study: Study) -> HttpResponse:
    here = redirect("study-exchange", study.challenge.slug, study.pk)
    form = KitForm(study, request.POST if "make_kit" in request.POST else None)
    if form.is_valid():
        with errors_on(form):
            _queue_kit(request, study, form)
            return here
    elif request.method == "POST" and not form.is_bound:
        with errors_as_messages(request):
            jobs.queue_import(study, _keep_uploads(request.FILES.getlist("files")), by=request.user)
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
def download_kit(request: ChallengeRequest, study: Study, job_id: int) -> FileResponse:
    job = get_object_or_404(jobs.jobs_of(study), pk=job_id, kind=jobs.KIT, state=Job.State.DONE)
    try:
        archive = default_storage.open(job.result["file"], "rb")
    except FileNotFoundError:
        raise Http404 from None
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
        raters += add_raters(study.challenge, read_typed_list(typed, form.cleaned_data["language"]))
    jobs.queue_kit(study, raters, clips_each=form.cleaned_data["clips_each"], by=request.user)


def _keep_uploads(files: list[UploadedFile]) -> sources.Source:
    """One file goes to the worker as it is, and several as a folder."""
    if not files:
        raise InputError("Choose a file to import.")
    names = [file.name or "" for file in files]
    refuse_large_table(sum(file.size or 0 for file in files), names[0])
    if len(files) > 1 and any(name.lower().endswith(".zip") for name in names):
        raise InputError("Import a ZIP by itself.")
    Path(settings.HUMDIAL_UPLOADS).mkdir(parents=True, exist_ok=True)
    stem = Path(settings.HUMDIAL_UPLOADS) / f"ratings-{secrets.token_hex(8)}"
    if len(files) > 1:
        stem.mkdir()
    for number, (name, file) in enumerate(zip(names, files, strict=True), start=1):
        with (stem / f"{number}-{name[-60:]}" if len(files) > 1 else stem).open("wb") as kept:
            kept.writelines(file.chunks())
    return sources.Source(stem, names[0] if len(files) == 1 else f"{names[0]} (+{len(files) - 1})", temporary=True)


def _problems_of(job: Job) -> tuple[list[object], int]:
    """The first problems, and how many more there are."""
    problems = Report.from_json(job.result["warnings"] if job.result else job.problems).problems
    return list(problems[:PROBLEMS_SHOWN]), max(0, len(problems) - PROBLEMS_SHOWN)
