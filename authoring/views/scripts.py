"""Reviewing and editing scripts, and exchanging them as a spreadsheet."""

from dataclasses import dataclass
from typing import Any

from django.contrib import messages
from django.db.models import Count, Q, QuerySet
from django.http import FileResponse, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from annotation.views.sheets import serve_sheets
from authoring.assembly.rules import scenario_of
from authoring.domain.drafting import drafting_progress
from authoring.domain.script_sheets import import_scripts, script_sheet
from authoring.domain.scripts import edit_script, is_recorded, near_duplicates, review_scripts
from authoring.drafting.outlines import drafted_tasks
from authoring.drafting.wording import emotion_title
from authoring.models import Line, Script
from authoring.views.forms.scripts import FilterForm, ReviewForm, ScriptForm, SheetForm
from authoring.views.guards import authoring_view
from challenge.accounts.access import ChallengeRequest
from challenge.common.problems import InputError
from challenge.common.tables.reader import refuse_large_table
from challenge.models import Challenge
from challenge.protocol import Protocol
from challenge.readers.dialogues.records import task_options
from challenge.readers.turns import scored_turn
from challenge.ui.forms import errors_as_messages, errors_on, posted, redirect_back
from challenge.ui.pagination import page_of
from challenge.ui.tags.text import say


@dataclass(frozen=True)
class ShownLine:
    line: Line
    emotion: str
    marks: list[str]


@dataclass(frozen=True)
class ShownScript:
    script: Script
    task: str
    lines: list[ShownLine]
    original: Script | None  # that it is a near-duplicate of


@authoring_view
def overview(request: ChallengeRequest, challenge: Challenge) -> HttpResponse:
    filters, duplicates = FilterForm(request.GET, challenge.protocol), near_duplicates(challenge)
    flagged = {*duplicates, *challenge.scripts.exclude(faults=[]).values_list("pk", flat=True)}
    statuses = dict(_matching(challenge, filters.chosen()).values_list("pk", "status"))
    page = page_of(request, [pk for pk in statuses if pk in flagged or "flagged" not in filters.chosen()])
    waiting = [pk for pk in page.paginator.object_list if statuses[pk] == Script.Status.DRAFT]
    context = {
        "filters": filters,
        "page": page,
        "rows": _shown(challenge, list(page), duplicates),
        "counts": dict(challenge.scripts.order_by().values_list("status").annotate(Count("pk"))),
        "unflagged": [str(pk) for pk in waiting if pk not in flagged],
        "flagged": [str(pk) for pk in waiting if pk in flagged],
        "drafting": drafting_progress(challenge),
    }
    return render(request, "authoring/scripts/overview.html", context)


@authoring_view
@require_POST
def review(request: ChallengeRequest, challenge: Challenge) -> HttpResponse:
    form = ReviewForm(request.POST)
    if form.is_valid():
        with errors_as_messages(request):
            count = review_scripts(challenge, form.cleaned_data["scripts"], form.cleaned_data["status"], request.user)
            messages.success(request, _("Scripts changed: %(count)s.") % {"count": count})
    else:
        messages.error(request, _("Tick at least one script."))
    return redirect_back(request.POST.get("next", ""), "scripts", challenge.slug)


@authoring_view
def edit(request: ChallengeRequest, challenge: Challenge, script_id: int) -> HttpResponse:
    script = get_object_or_404(challenge.scripts, pk=script_id)
    form = ScriptForm(posted(request), script)
    if form.is_valid():
        with errors_on(form), form.saving(script, form.values_of) as stored:
            edit_script(stored, form.edited(Script.Status.APPROVED if "approve" in request.POST else ""), request.user)
            messages.success(request, _("Saved %(item)s.") % {"item": script.item})
            return redirect_back(request.GET.get("next", ""), "scripts", challenge.slug)
    shown = _shown(challenge, [script.pk], near_duplicates(challenge))[0]
    fields = [
        (each, [form[name] for part in ("text", "emotion") if (name := f"{part}{each.line.number}") in form.fields])
        for each in shown.lines
    ]
    context = {"form": form, "row": shown, "lines": fields, "is_recorded": is_recorded(script)}
    return render(request, "authoring/scripts/edit.html", context)


@authoring_view
def spreadsheet(request: ChallengeRequest, challenge: Challenge) -> HttpResponse:
    form, context = SheetForm(posted(request), request.FILES or None), dict[str, Any]()
    if form.is_valid():
        file = form.cleaned_data["file"]
        try:
            refuse_large_table(file.size, file.name)
            imported = import_scripts(challenge, file.read(), file.name, request.user)
        except InputError as error:
            context["errors"] = error.problems
        else:
            messages.success(request, say(imported.summary))
            if not (imported.warnings or imported.changes):
                return redirect("scripts", challenge.slug)
            context |= {"warnings": imported.warnings[:100], "changes": imported.changes}
    protocol = challenge.protocol
    context |= {"form": form, "tasks": [(task, scenario_of(protocol, task.key)) for task in drafted_tasks(protocol)]}
    return render(request, "authoring/scripts/spreadsheet.html", context)


@authoring_view
def download(request: ChallengeRequest, challenge: Challenge, suffix: str) -> FileResponse:
    return serve_sheets([script_sheet(challenge)], f"{challenge.slug}-lines", suffix)


def _matching(challenge: Challenge, chosen: dict[str, Any]) -> QuerySet[Script]:
    scripts = challenge.scripts.filter(**{name: chosen[name] for name in chosen.keys() - {"words", "flagged"}})
    if words := chosen.get("words"):
        saying = Line.objects.filter(text__icontains=words).values("script")
        scripts = scripts.filter(Q(item__icontains=words) | Q(topic__icontains=words) | Q(pk__in=saying))
    return scripts


def _shown(challenge: Challenge, ids: list[int], duplicates: dict[int, int]) -> list[ShownScript]:
    wanted = [*ids, *(duplicates[pk] for pk in ids if pk in duplicates)]
    scripts = challenge.scripts.prefetch_related("lines").in_bulk(wanted)
    titles = {task.key: say(task.title) for task in challenge.protocol.tasks}
    return [
        ShownScript(
            script,
            titles.get(script.task, script.task),
            _shown_lines(challenge.protocol, script, script.task in titles),
            scripts.get(duplicates.get(script.pk, 0)),
        )
        for script in map(scripts.__getitem__, ids)
    ]


def _shown_lines(protocol: Protocol, script: Script, has_task: bool) -> list[ShownLine]:
    shown = [ShownLine(line, say(emotion_title(line.emotion)), []) for line in script.lines.all()]
    scenario, drafted = scenario_of(protocol, script.task) if has_task else None, drafted_tasks(protocol)
    for position, each in enumerate(shown):
        if each.line.speaker == "other":
            each.marks.append(_("Another person"))
        if scenario and position == scenario.event:
            each.marks.append(_("Cue"))
    for task in (task for task in protocol.tasks if task not in drafted):
        scored = scored_turn([each.line.emotion for each in shown], task_options(task).scored_turn)
        if scored is not None:
            shown[scored].marks.append(_("Scored in: %(task)s") % {"task": say(task.title)})
    return shown
