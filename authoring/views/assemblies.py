"""Assembling the accepted takes, and downloading or importing the test set."""

from collections import Counter
from typing import Any

from django.http import HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe

from authoring.assembly.datasheet import is_pilot
from authoring.assembly.layouts import Timing
from authoring.assembly.rules import DUPLEX
from authoring.domain.assemblies import import_assembly, is_available, start_assembly
from authoring.domain.readiness import Readiness, find_readiness
from authoring.models import Split
from authoring.views.forms.assemblies import AssembleForm
from authoring.views.guards import authoring_view
from challenge.accounts.access import ChallengeRequest
from challenge.domain.imports import testset_report
from challenge.models import Challenge, Response
from challenge.protocol import Protocol
from challenge.ui.downloads import serve_download
from challenge.ui.forms import errors_as_messages, errors_on, posted
from challenge.ui.pagination import page_of
from challenge.ui.reports import report_context


@authoring_view
def assemble(request: ChallengeRequest, challenge: Challenge) -> HttpResponse:
    protocol, last = challenge.protocol, challenge.assemblies.select_related("job").first()
    form = AssembleForm(posted(request), initial=last.job.payload["timing"] if last else vars(Timing()))
    if form.is_valid():
        with errors_on(form):
            started = start_assembly(challenge, form.cleaned_data["split"], form.timing(), by=request.user)
            return redirect("assembly", challenge.slug, started.pk)
    splits = {split: find_readiness(challenge, split) for split in Split}
    context = {
        "form": form,
        "has_silences": protocol.reader == DUPLEX,
        "splits": [_summary(challenge, split, ready) for split, ready in splits.items() if ready.scripts],
        "left_out": page_of(request, [entry for ready in splits.values() for entry in ready.left_out]),
    }
    return render(request, "authoring/assemblies/assemble.html", context)


def _summary(challenge: Challenge, split: Split, ready: Readiness) -> dict[str, Any]:
    protocol, counts = challenge.protocol, Counter((script.language, script.task) for script in ready.scripts)
    by_language = {code: {task.key: counts[code, task.key] for task in protocol.tasks} for code in protocol.languages}
    last = challenge.assemblies.filter(split=split).select_related("job").first()
    return {
        "split": split,
        "last": last,
        "count": len(ready.scripts),
        **_counts(protocol, {"counts": by_language, "synthetic": ready.is_synthetic}),
    }


def _counts(protocol: Protocol, sheet: dict[str, Any]) -> dict[str, Any]:
    """For `counts.html`. It goes by the sheet, since the protocol may have been amended."""
    titles, counts = {task.key: task.title for task in protocol.tasks}, sheet["counts"]
    tasks = next(iter(counts.values()))
    rows = [(titles.get(task, task), [counts[language][task] for language in counts]) for task in tasks]
    return {"sheet": sheet, "languages": list(counts), "rows": rows, "is_pilot": is_pilot(sheet)}


@authoring_view
@require_safe
def assembly(request: ChallengeRequest, challenge: Challenge, assembly_id: int) -> HttpResponse:
    found = get_object_or_404(challenge.assemblies.select_related("job"), pk=assembly_id)
    context = {"assembly": found, **report_context(request, testset_report(found.job), found.job)}
    if found.job.result:
        context |= _counts(challenge.protocol, found.job.result["datasheet"]) | {
            "minutes": round(found.job.result["datasheet"]["hours"] * 60, 1),
            "is_available": is_available(found),
            "is_outdated": found.digest != find_readiness(challenge, found.split).digest,
            "is_fixed": Response.objects.filter(team__challenge=challenge).exists(),
        }
    return render(request, "authoring/assemblies/assembly.html", context)


@authoring_view
@require_safe
def download(request: ChallengeRequest, challenge: Challenge, assembly_id: int) -> HttpResponseBase:
    found = get_object_or_404(challenge.assemblies, pk=assembly_id)
    if not is_available(found):
        return redirect("assembly", challenge.slug, found.pk)
    return serve_download(request, found.storage_name, found.file_name)


@authoring_view
@require_POST
def import_as_testset(request: ChallengeRequest, challenge: Challenge, assembly_id: int) -> HttpResponse:
    found = get_object_or_404(challenge.assemblies, pk=assembly_id)
    with errors_as_messages(request):
        return redirect("testset-import", challenge.slug, import_assembly(found, by=request.user).pk)
    return redirect("assembly", challenge.slug, found.pk)
