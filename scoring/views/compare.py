"""The page that compares two teams."""

from typing import Any

from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _

from challenge.accounts.access import ChallengeRequest
from challenge.models import Challenge, Response, Team
from challenge.ui.pagination import page_of
from scoring.aggregators.base import load_aggregator
from scoring.aggregators.snapshot import item_id
from scoring.domain.differences.comparison import CHANGE_TITLES, Change, Choice, ColumnChange
from scoring.domain.differences.item_changes import ItemChange
from scoring.domain.differences.teams import compare_in_challenge
from scoring.domain.exports.method import full_title
from scoring.domain.result_formats import format_change, format_value
from scoring.domain.results_cache import current_results
from scoring.views.forms.compare import PairForm
from scoring.views.leaderboard import page_context, results_view

LISTED_ITEMS = 20
TONES = {Change.BETTER: "good", Change.WORSE: "bad", Change.DIFFERENT: "info"}


@results_view
def compare(request: ChallengeRequest, challenge: Challenge) -> HttpResponse:
    if challenge.protocol.side_by_side:  # Its raters compared the teams themselves.
        return redirect(load_aggregator(challenge.protocol).detail_page, challenge.slug)
    results = current_results(challenge).results
    context = page_context(request, results)
    if len(results.standings) < 2:
        return render(request, "scoring/leaderboard/compare.html", context)
    form = context["form"] = PairForm(challenge, results, request.GET)
    if form.is_valid():
        teams = form.cleaned_data["first"], form.cleaned_data["second"]
        choice = Choice(list(filter(None, [form.cleaned_data["column"]])), form.cleaned_data["language"])
        comparison = compare_in_challenge(*teams, choice)
        page = page_of(request, comparison.items, LISTED_ITEMS)
        context |= {
            "comparison": comparison,
            "heading": _("%(second)s against %(first)s") % {"first": comparison.first, "second": comparison.second},
            "rows": list(map(_row, comparison.columns)),
            "doubts": [(doubt, list(map(full_title, columns))) for doubt, columns in comparison.cautions.items()],
            "page": page,
            "items": _item_lines(challenge, teams, list(page)),
        }
    return render(request, "scoring/leaderboard/compare.html", context)


def _row(each: ColumnChange) -> dict[str, Any]:
    column = each.column
    reach = max((abs(value) for value in (each.difference, each.low, each.high) if value), default=1)
    return {
        "each": each,
        "title": full_title(column),
        "values": [format_value(figure.value, column) for figure in (each.first, each.second)],
        "difference": format_change(each.difference, column),
        "interval": f"[{format_change(each.low, column)}, {format_change(each.high, column)}]",
        "ends": (-1.1 * reach, 1.1 * reach),
        "finding": CHANGE_TITLES[each.change],
        "tone": "warn" if each.doubts else TONES.get(each.change, ""),
    }


def _item_lines(challenge: Challenge, teams: tuple[Team, Team], changes: list[ItemChange]) -> list[dict[str, Any]]:
    """Each value leads to the evidence of its reply. A timeline shows the other team beside it."""
    responses = Response.objects.filter(team__in=teams, current=True, item__key__in={c.item.key for c in changes})
    rows = responses.values_list("id", "team", "item__language", "item__task", "item__key")
    keys = {(team, item_id(*names)): key for key, team, *names in rows}
    protocol = challenge.protocol
    page = load_aggregator(protocol).response_page

    def address(team: Team, change: ItemChange) -> str:
        key = keys.get((team.pk, change.item.id))
        (other,) = (each for each in teams if each != team)
        return reverse(page, args=[challenge.slug, key], query={"compare": other.pk}) if key else ""

    return [
        {"change": each, "task": protocol.task(each.item.task).title, "pages": [address(team, each) for team in teams]}
        for each in changes
    ]
