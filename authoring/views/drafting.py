"""Drafting scripts with a model, and the balance of the set."""

from collections import Counter
from collections.abc import Mapping

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _

from authoring.assembly.rules import DIALOGUES
from authoring.domain.balance import measure_balance
from authoring.domain.drafting import QUEUE, drafting_judges, drafting_progress, start_drafting, stop_drafting
from authoring.domain.plans import count_scripts, material_of, save_material
from authoring.drafting.outlines import drafted_tasks
from authoring.drafting.wording import emotion_title
from authoring.models import Split
from authoring.views.forms.drafting import MaterialForm, PlanForm
from authoring.views.guards import authoring_view
from challenge.accounts.access import ChallengeRequest
from challenge.jobs.workers import served_queues
from challenge.models import Challenge
from challenge.ui.charts import Cell, HeatMap
from challenge.ui.forms import errors_on, posted
from challenge.ui.tags.text import language_title, say

MOST_TOPICS = 40  # that are drawn, for each language


@authoring_view
def plan(request: ChallengeRequest, challenge: Challenge) -> HttpResponse:
    if "stop" in request.POST:
        stop_drafting(challenge)
        return redirect("scripts-draft", challenge.slug)
    form = PlanForm(posted(request), challenge, drafting_judges())
    if form.is_valid():
        with errors_on(form):
            if not start_drafting(challenge, form.judge(), form.counts(), request.user):
                messages.info(request, _("Nothing was drafted, as no count is above the scripts that you have."))
            return redirect("scripts-draft", challenge.slug)
    protocol, have, progress = challenge.protocol, count_scripts(challenge), drafting_progress(challenge)
    tasks = drafted_tasks(protocol)
    context = {
        "form": form,
        "splits": Split.labels,
        "rows": [(task, [(form[g.key], have[g]) for g in form.groups if g.task == task.key]) for task in tasks],
        "taken": [task for task in protocol.tasks if task not in tasks],
        "drafting": progress,
        "unserved": sorted({QUEUE} - served_queues()) if progress and progress.unfinished else [],
    }
    return render(request, "authoring/scripts/plan.html", context)


@authoring_view
def prompts(request: ChallengeRequest, challenge: Challenge, language: str) -> HttpResponse:
    if language not in challenge.protocol.languages:
        raise Http404
    form = MaterialForm(posted(request), challenge, language)
    if "restore" in request.POST:
        save_material(challenge, language, None)
        return redirect("scripts-prompts", challenge.slug, language)
    if form.is_valid():
        with errors_on(form), form.saving(challenge, form.values_of):
            save_material(challenge, language, form.edited())
            messages.success(request, _("Saved. Scripts that are drafted already stay as they are."))
            return redirect("scripts-prompts", challenge.slug, language)
    return render(request, "authoring/scripts/prompts.html", {"form": form})


@authoring_view
def balance(request: ChallengeRequest, challenge: Challenge) -> HttpResponse:
    split = request.GET.get("split", "") if request.GET.get("split") in Split.values else ""
    found, protocol = measure_balance(challenge, split, "approved" in request.GET), challenge.protocol
    languages = protocol.languages
    charts = [
        _heat_map(_("Scripts by task"), found.tasks, {task.key: say(task.title) for task in protocol.tasks}, languages)
    ]
    if protocol.reader == DIALOGUES:
        labels = [label for language in languages for label in material_of(challenge, language).emotions]
        emotions = {
            label: say(emotion_title(label)) for label in [*labels, *(label for label, _code in found.emotions)]
        }
        lengths = {length: length for length in sorted((length for length, _code in found.lengths), key=int)}
        charts.append(_heat_map(_("Dialogues by number of turns"), found.lengths, lengths, languages))
        charts.append(_heat_map(_("Turns by emotion"), found.emotions, emotions, languages))
        if found.scored:
            charts.append(_heat_map(_("Scored emotional turns by emotion"), found.scored, emotions, languages))
    for language in languages:
        topics = [topic for (topic, code), _count in found.topics.most_common() if code == language][:MOST_TOPICS]
        if topics:
            title = _("Most common topics: %(language)s") % {"language": language_title(language)}
            charts.append(_heat_map(title, found.topics, dict(zip(topics, topics, strict=True)), [language]))
    context = {"charts": charts if found.tasks else [], "split": split, "splits": Split.choices}
    return render(request, "authoring/scripts/balance.html", context)


def _heat_map(title: str, counts: Counter[tuple[str, str]], rows: Mapping[str, str], languages: list[str]) -> HeatMap:
    cells = [[Cell(counts[key, language]) for language in languages] for key in rows]
    return HeatMap(title, list(rows.values()), [language_title(code) for code in languages], cells, centre=0, digits=0)
