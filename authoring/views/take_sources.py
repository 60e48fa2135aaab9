"""Takes that come from a studio or from a speech endpoint."""

from typing import Any

from django.core.exceptions import PermissionDenied
from django.http import FileResponse, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_safe

from annotation.views.sheets import serve_sheets
from authoring.domain import studio_files, synthetic_voices
from authoring.views.forms.assemblies import StudioForm, VoicesForm
from authoring.views.guards import authoring_view
from challenge.accounts.access import ChallengeRequest
from challenge.domain.imports import testset_report
from challenge.domain.uploads import HandedIn, claim_source
from challenge.models import Challenge
from challenge.ui.forms import errors_on, posted
from challenge.ui.reports import report_context


def last_job_context(request: ChallengeRequest, challenge: Challenge, kind: str) -> dict[str, Any]:
    """For `last_job.html`."""
    job = challenge.jobs.filter(kind=kind).last()
    return report_context(request, testset_report(job), job) if job else {}


@authoring_view
def studio(request: ChallengeRequest, challenge: Challenge) -> HttpResponse:
    form = StudioForm(request)
    if form.is_valid():
        with errors_on(form):
            try:
                with claim_source(form.received_upload()) as source:
                    studio_files.queue_studio_files(challenge, source, form.cleaned_data["consent"], by=request.user)
            except HandedIn as repeat:
                repeat.job(studio_files.KIND)
            return redirect("studio", challenge.slug)
    context = {"form": form, **last_job_context(request, challenge, studio_files.KIND)}
    return render(request, "authoring/assemblies/studio.html", context)


@authoring_view
@require_safe
def studio_lines(request: ChallengeRequest, challenge: Challenge) -> FileResponse:
    return serve_sheets([studio_files.studio_sheet(challenge)], f"{challenge.slug}-lines", "csv")


@authoring_view
def voices(request: ChallengeRequest, challenge: Challenge) -> HttpResponse:
    """As with judges and live systems, only a site administrator says where the server sends requests."""
    if request.method == "POST" and not request.user.is_superuser:
        raise PermissionDenied
    context = last_job_context(request, challenge, synthetic_voices.KIND)
    earlier = {name: context["job"].payload[name] for name in ("url", "model")} if context else {}
    form = VoicesForm(challenge.protocol, posted(request), initial=earlier)
    if form.is_valid():
        with errors_on(form):
            synthetic_voices.start_voicing(challenge, **form.cleaned_data, by=request.user)
            return redirect("synthetic-voices", challenge.slug)
    return render(request, "authoring/assemblies/voices.html", {"form": form, **context})
