"""Importing the test set, and looking through it."""

from collections import Counter
from typing import Any

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _

from challenge.accounts.access import ChallengeRequest, challenge_view
from challenge.common.text import storable_text
from challenge.domain.imports import latest_testset_job, queue_testset, testset_report, testsets
from challenge.domain.uploads import HandedIn, claim_source
from challenge.models import Challenge, Item, Response
from challenge.ui.charts import Cell, HeatMap
from challenge.ui.forms import errors_on
from challenge.ui.pagination import page_of
from challenge.ui.reports import report_context
from challenge.ui.tags.text import language_title, say
from challenge.views.forms.uploads import ImportForm


@challenge_view(shows_teams=False)
def testset(request: ChallengeRequest, challenge: Challenge) -> HttpResponse:
    form = ImportForm(request)
    if form.is_valid():
        with errors_on(form):
            try:
                with claim_source(form.origin(), form.cleaned_data["options"]) as source:
                    queued = queue_testset(challenge, source, request.user)
            except HandedIn as repeat:
                queued = repeat.job(testsets.KIND)
            return redirect("testset-import", challenge.slug, queued.pk)
    job = latest_testset_job(challenge)
    context = {
        "form": form,
        "job": job,
        "report": testset_report(job) if job else None,
        "is_fixed": Response.objects.filter(team__challenge=challenge).exists(),
    }
    if challenge.testset_digest:
        context |= summarise(challenge)
    return render(request, "challenge/testset.html", context)


def summarise(challenge: Challenge) -> dict[str, Any]:
    protocol = challenge.protocol
    items = list(challenge.items.values_list("language", "task", "audio", "left_out"))
    counts = Counter((language, task) for language, task, _audio, left_out in items if not left_out)
    seconds = sum(clip["seconds"] for _language, _task, audio, _left_out in items for clip in audio.values())
    cells = [
        [
            Cell(counts[language, task.key], f"items/?language={language}&task={task.key}")
            for language in protocol.languages
        ]
        for task in protocol.tasks
    ]
    rows, columns = [say(task.title) for task in protocol.tasks], [language_title(code) for code in protocol.languages]
    return {
        "scored": counts.total(),
        "left_out": len(items) - counts.total(),
        "minutes": round(seconds / 60),
        "counts": HeatMap(_("Items by task and language"), rows, columns, cells, centre=0, digits=0),
    }


@challenge_view(shows_teams=False)
def testset_import(request: ChallengeRequest, challenge: Challenge, job_id: int) -> HttpResponse:
    job = get_object_or_404(challenge.jobs, pk=job_id, kind=testsets.KIND)
    return render(request, "challenge/testset_import.html", report_context(request, testset_report(job), job))


@challenge_view(shows_teams=False)
def items(request: ChallengeRequest, challenge: Challenge) -> HttpResponse:
    chosen = {name: storable_text(request.GET.get(name, "")) for name in ("language", "task", "key")}
    found = challenge.items.filter(key__icontains=chosen["key"].strip())
    found = found.filter(**{name: chosen[name] for name in ("language", "task") if chosen[name]})
    if request.GET.get("left_out"):
        found = found.filter(left_out__isnull=False)
    page = page_of(request, found)
    rows = [(item, challenge.protocol.task(item.task), spoken_lines(item)) for item in page]
    return render(request, "challenge/items.html", {"page": page, "rows": rows, "chosen": chosen})


def spoken_lines(item: Item) -> list[dict[str, Any]]:
    """The user's side in words: a dialogue's turns, or a recording's segments."""
    return list(item.content.get("turns") or item.content.get("segments") or [])
