"""A dev phase: its settings, a team's history, and the live leaderboard."""

from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from challenge.accounts.access import ChallengeRequest, challenge_view
from challenge.domain import dev_phases
from challenge.domain.hand_ins import attempts_left
from challenge.models import Challenge, JudgeSpending, Role
from challenge.ui.charts import Lines, Point, Series
from challenge.ui.forms import errors_as_messages, errors_on, posted
from challenge.ui.tags.text import say
from challenge.views.portal import own_team
from judging.domain.judges import uses_judge
from scoring.aggregators.results import FINAL, Column, Figure
from scoring.domain.duplex.protocols import has_anchors
from scoring.domain.leaderboard.grids import Cell, Heading
from scoring.domain.phases.dev_scores import ScoredUpload, is_scoring, live_results, team_history
from scoring.domain.phases.machine_scores import has_judge
from scoring.views.forms.phases import DevPhaseForm, ShowForm

USUAL_DAILY_UPLOADS = 3


@challenge_view()
def settings(request: ChallengeRequest, challenge: Challenge) -> HttpResponse:
    form = DevPhaseForm(posted(request), initial=_rules_of(challenge))
    if form.is_valid():
        values = form.cleaned_data
        with errors_on(form), form.saving(challenge, _rules_of) as stored:
            if values["enabled"]:
                dev_phases.set_dev_phase(stored, values["daily_uploads"], values["judge_calls"], request.user)
            else:
                dev_phases.end_dev_phase(stored, request.user)
            messages.success(request, _("Saved."))
            return redirect("dev-phase", challenge.slug)
    judged_tasks = {task for each in challenge.protocol.dimensions if each.scored_by == "judge" for task in each.tasks}
    context = {
        "form": form,
        "phase": dev_phases.dev_phase_of(challenge),
        "shared": dev_phases.describe_shared_items(challenge),
        "open_tests": dev_phases.open_test_phases(challenge),
        "calls_per_upload": challenge.items.filter(task__in=judged_tasks, left_out__isnull=True).count(),
        "lacks_judge": uses_judge(challenge) and not has_judge(challenge),
        "has_anchors": has_anchors(challenge.protocol),
        "spending": JudgeSpending.objects.filter(team__challenge=challenge).select_related("team").order_by("-calls"),
    }
    return render(request, "scoring/phases/settings.html", context)


def _rules_of(challenge: Challenge) -> dict[str, Any]:
    phase = dev_phases.dev_phase_of(challenge)
    return {
        "enabled": phase is not None,
        "daily_uploads": phase.daily_uploads if phase else USUAL_DAILY_UPLOADS,
        "judge_calls": phase.judge_calls if phase else None,
    }


@challenge_view()
@require_POST
def score_open(request: ChallengeRequest, challenge: Challenge) -> HttpResponse:
    return redirect("run", challenge.slug, dev_phases.score_open_uploads(challenge, request.user).pk)


@challenge_view(Role.TEAM)
def history(request: ChallengeRequest, challenge: Challenge) -> HttpResponse:
    team = own_team(request)
    if request.htmx:  # The page asks whether to load again.
        return HttpResponse(status=204, headers={} if is_scoring(team) else {"HX-Refresh": "true"})
    form = ShowForm(request.POST)
    if request.method == "POST" and form.is_valid():
        with errors_as_messages(request):
            dev_phases.show_upload(team, form.cleaned_data["submission"], request.user)
            messages.success(request, _("Saved."))
        return redirect("dev-history", challenge.slug)
    scoring = is_scoring(team)  # Read first, so that a run which ends just now still reloads the page.
    uploads = team_history(team)
    latest = next((each.results for each in reversed(uploads) if each.results), None)
    headings = [Heading(column, 0, None) for column in latest.columns if column.headline] if latest else []
    plotted = next((each for each in headings if each.column.key == request.GET.get("column", FINAL)), None)
    plotted = plotted or next(iter(headings), None)
    context = {
        "team": team,
        "phase": dev_phases.dev_phase_of(challenge),
        "uploads_left": attempts_left(team),
        "calls_used": dev_phases.judge_calls_used(team),
        "is_scoring": scoring,
        "shown": next((each.upload for each in uploads if each.upload.shown), None),
        "headings": headings,
        "rows": [(each, [Cell(h, _figure(each, h.column)) for h in headings]) for each in reversed(uploads)],
        "plotted": plotted,
        "plot": _plot(uploads, plotted) if plotted else None,
        "notes": latest.notes if latest else [],
    }
    return render(request, "scoring/phases/history.html", context)


def _figure(scored: ScoredUpload, column: Column) -> Figure:
    return scored.results.standings[0].figure(column.key) if scored.results else Figure(None)


def _plot(uploads: list[ScoredUpload], heading: Heading) -> Lines:
    figures = {each.upload.submission.version or 0: _figure(each, heading.column) for each in uploads}
    points = [Point(version, figure.value, figure.low, figure.high) for version, figure in figures.items()]
    return Lines(
        heading.title,
        [Series(say(heading.column.title), points)],
        x_ticks={version: str(version) for version in figures},
        x_domain=(min(figures) - 0.5, max(figures) + 0.5),
        x_label=_("Version"),
        y_label=heading.title,
        hide_title=True,
        digits=heading.column.decimals,
    )


@challenge_view(Role.ORGANIZER, Role.TEAM)
@require_safe
def live_leaderboard(request: ChallengeRequest, challenge: Challenge) -> HttpResponse:
    context = {"phase": dev_phases.dev_phase_of(challenge), "results": live_results(challenge)}
    return render(request, "scoring/phases/live.html", context)
