"""The pages about turn-taking: scenarios, latency, items, review, profile and delay anchors."""

from collections.abc import Iterable
from typing import Any
from urllib.parse import urlencode

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _

from challenge.accounts.access import ChallengeRequest, challenge_view
from challenge.models import Challenge
from challenge.ui.charts import Bars, Row
from challenge.ui.forms import errors_on, posted
from challenge.ui.pagination import page_of
from challenge.ui.tags.text import say
from scoring.aggregators.duplex.options import label_dimension, task_rules
from scoring.domain.duplex.badges import behaviour_title, label_levels, label_title, outcome_badge
from scoring.domain.duplex.delay_anchors import pinned_anchors
from scoring.domain.duplex.pinned_anchors import pin_anchors
from scoring.domain.duplex.profile import ACID_CELLS, AXES, LEVELS, STATES, summarise_states
from scoring.domain.duplex.protocols import has_anchors, is_full_duplex
from scoring.domain.duplex.records import Record
from scoring.domain.results_cache import current_results
from scoring.views import duplex_charts
from scoring.views.forms.duplex import AnchorsForm
from scoring.views.forms.duplex_filters import RecordFilter


def _filter(request: ChallengeRequest, challenge: Challenge, *names: str, **fixed: str) -> RecordFilter:
    if not is_full_duplex(challenge.protocol):
        raise Http404
    return RecordFilter(challenge, {name: request.GET.get(name, "") for name in names} | fixed)


def _render(request: ChallengeRequest, template: str, filters: RecordFilter, **context: Any) -> HttpResponse:
    protocol = filters.challenge.protocol
    shared = {"filters": filters, "has_labels": bool(label_dimension(protocol)), "has_anchors": has_anchors(protocol)}
    return render(request, f"scoring/duplex/{template}.html", shared | context)


def _count_estimates(by_team: duplex_charts.ByTeam) -> int:
    return sum(record.assessment.basis == "estimate" for records in by_team.values() for record in records)


@challenge_view()
def scenarios(request: ChallengeRequest, challenge: Challenge) -> HttpResponse:
    filters = _filter(request, challenge, "language")
    by_team = filters.by_team()
    return _render(
        request,
        "scenarios",
        filters,
        measured=any(
            record.assessment.basis not in ("nothing", "fault") for each in by_team.values() for record in each
        ),
        estimates=_count_estimates(by_team),
        heat_map=duplex_charts.success_map(challenge, by_team, filters.chosen.get("language", "")),
        label_charts=list(duplex_charts.label_shares(challenge, by_team)),
    )


@challenge_view()
def latency(request: ChallengeRequest, challenge: Challenge) -> HttpResponse:
    filters = _filter(request, challenge, "language", "scenario")
    by_team = filters.by_team()
    official, at_event = duplex_charts.official_latencies(by_team), duplex_charts.event_latencies(by_team)
    return _render(request, "latency", filters, official=official, at_event=at_event)


@challenge_view()
def items(request: ChallengeRequest, challenge: Challenge) -> HttpResponse:
    return _list(request, "items", _filter(request, challenge, "team", "language", "scenario", "show", "item"))


@challenge_view()
def review(request: ChallengeRequest, challenge: Challenge) -> HttpResponse:
    return _list(request, "review", _filter(request, challenge, "team", "language", "scenario", show="review"))


def _list(request: ChallengeRequest, template: str, filters: RecordFilter) -> HttpResponse:
    page = page_of(request, filters.records())
    rows = _describe(filters.challenge, page)
    return _render(request, template, filters, page=page, rows=rows, query=urlencode(filters.chosen))


def _describe(challenge: Challenge, records: Iterable[Record]) -> list[dict[str, Any]]:
    protocol, levels = challenge.protocol, label_levels(challenge.protocol)
    return [
        {
            "record": record,
            "scenario": protocol.task(record.task).title,
            "badge": outcome_badge(record.assessment),
            "behaviour": behaviour_title(record.assessment, levels),
            "estimate": label_title(record.assessment.estimate, levels),
        }
        for record in records
    ]


@challenge_view()
def profile(request: ChallengeRequest, challenge: Challenge) -> HttpResponse:
    filters, rules = _filter(request, challenge), task_rules(challenge.protocol)
    by_team = filters.by_team()
    cells = [
        {"task": task, "cell": cell, "axes": [AXES[code] for code in cell.split("-")], "acid": ACID_CELLS.get(cell)}
        for task in challenge.protocol.tasks
        if (cell := rules[task.key].cell)
    ]
    context: dict[str, Any] = {
        "acid_map": duplex_charts.acid_map(challenge, by_team),
        "estimates": _count_estimates(by_team),
        "cells": cells,
        "levels": [(team, LEVELS.get(team.architecture_level)) for team in by_team],
    }
    if by_team:
        team = next((team for team in by_team if str(team.pk) == request.GET.get("team")), next(iter(by_team)))
        summary = summarise_states(team)
        total = sum(summary.seconds.values()) or 1
        shares = [Row(say(STATES[state]), 100 * seconds / total) for state, seconds in summary.seconds.items()]
        context |= {
            "team": team,
            "summary": summary,
            "transition_map": duplex_charts.transition_map(summary),
            "time_chart": Bars(_("Time in each state"), shares, digits=1, unit="%"),
        }
    return _render(request, "profile", filters, **context)


@challenge_view()
def anchors(request: ChallengeRequest, challenge: Challenge) -> HttpResponse:
    if not has_anchors(challenge.protocol):
        raise Http404
    pinned = _pinned(challenge)
    form = AnchorsForm(posted(request), initial=pinned)
    if form.is_valid():
        with errors_on(form):
            with form.saving(challenge, _pinned) as stored:
                pin_anchors(stored, actor=request.user, **form.cleaned_data)
            messages.success(request, _("The anchors are saved."))
            return redirect("duplex-anchors", challenge.slug)
    method = current_results(challenge).results.method
    return _render(request, "anchors", _filter(request, challenge), form=form, pinned=pinned, method=method)


def _pinned(challenge: Challenge) -> dict[str, float | None]:
    return pinned_anchors(challenge.protocol)._asdict()
