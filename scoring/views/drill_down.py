"""From a figure down to its items, and from an item down to its audio, ratings and verdicts."""

from collections.abc import Callable

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from challenge.accounts.access import ChallengeRequest, challenge_view
from challenge.domain.rulings import rule_on_language
from challenge.models import Challenge, Response, Team
from challenge.protocol import Fault
from challenge.ui.charts import Histogram, Sample
from challenge.ui.pagination import page_of
from challenge.ui.tags.text import say
from scoring.aggregators.base import load_aggregator
from scoring.aggregators.results import FINAL, OVERALL, Column, Results
from scoring.aggregators.snapshot import item_id
from scoring.domain.leaderboard import response_evidence as evidence
from scoring.domain.leaderboard.grids import Cell, Heading
from scoring.domain.leaderboard.items import ItemRow, item_lines, items_behind
from scoring.domain.leaderboard.links import Links
from scoring.domain.results_cache import current_results
from scoring.views.forms.leaderboard import RulingForm
from scoring.views.leaderboard import page_context, results_view

FILTERS: dict[str, Callable[[ItemRow], bool]] = {
    "penalised": lambda row: bool(row.faults),
    "unscored": lambda row: row.outstanding,
}
ORDERS = {"lowest": 1, "highest": -1}


@results_view
def team_scores(request: ChallengeRequest, challenge: Challenge, team_id: int) -> HttpResponse:
    team = get_object_or_404(Team, challenge=challenge, pk=team_id)
    results = current_results(challenge).results
    context = page_context(request, results) | {"team": team}
    if standing := results.standing(team.name):
        scopes = [OVERALL, *results.languages] if len(results.languages) > 1 else [OVERALL]
        links = {scope: Links(challenge, scope) for scope in scopes}
        titles = evidence.dimension_titles(challenge.protocol)

        present = {key for each in results.standings for key in each.figures.get(OVERALL, {})}
        shown = [column for column in results.columns if column.key in present or column.key == FINAL]

        def cell(column: Column, scope: str) -> Cell:
            href = links[scope].figure(team.name, column) if column.dimensions else ""
            return Cell(Heading(column, 0, None), standing.figure(column.key, scope), href)

        context |= {
            "standing": standing,
            "scopes": scopes,
            "rows": [[cell(column, scope) for scope in scopes] for column in shown],
            "outstanding": [(titles.get(owed.dimension, owed.dimension), owed) for owed in standing.outstanding],
        }
    return render(request, "scoring/leaderboard/team.html", context)


@results_view
def team_items(request: ChallengeRequest, challenge: Challenge, team_id: int) -> HttpResponse:
    team = get_object_or_404(Team, challenge=challenge, pk=team_id)
    current = current_results(challenge)
    results = current.results
    context = page_context(request, results)
    column = results.all_columns().get(request.GET.get("column", ""))
    if "column" in request.GET and not (column and column.dimensions):
        raise Http404

    everything = items_behind(current.items, results, team.name, column, context["scope"])
    show, order = request.GET.get("show", ""), request.GET.get("order", "")
    rows = list(filter(FILTERS.get(show), everything))
    if order in ORDERS:
        rows.sort(key=lambda row: (row.mean is None, ORDERS[order] * (row.mean or 0)))
    page = page_of(request, rows)
    titles = _value_titles(challenge, results)
    dimensions = list(column.dimensions) if column else []
    context |= {
        "team": team,
        "column": column,
        "cell": column and Cell(Heading(column, 0, None), results.figure(team.name, column.key, context["scope"])),
        "histogram": column and _histogram(everything, column, titles),
        "show": show if show in FILTERS else "",
        "order": order if order in ORDERS else "",
        "page": page,
        "headings": [titles.get(key, key) for key in dimensions],
        "rows": item_lines(team, list(page), dimensions),
        "has_ratings": any(row.ratings for row in everything),
        "response_page": load_aggregator(challenge.protocol).response_page,
    }
    return render(request, "scoring/leaderboard/items.html", context)


def _value_titles(challenge: Challenge, results: Results) -> dict[str, str]:
    """An aggregator's item values may be of measures that the protocol does not list as dimensions."""
    columns = {key: say(column.title) for key, column in results.all_columns().items()}
    return {"success": _("Success"), **columns, **evidence.dimension_titles(challenge.protocol)}


def _histogram(rows: list[ItemRow], column: Column, titles: dict[str, str]) -> Histogram | None:
    samples = []
    for key in column.dimensions:
        values = [row.values[key].value for row in rows if key in row.values]
        if numbers := [value for value in values if isinstance(value, int | float)]:
            samples.append(Sample(titles.get(key, key), numbers))
    return Histogram(_("Items by their value"), samples, height=130) if samples else None


def _find_response(challenge: Challenge, response_id: int) -> Response:
    return get_object_or_404(Response.objects.select_related("team", "item"), team__challenge=challenge, pk=response_id)


@results_view
def response_evidence(request: ChallengeRequest, challenge: Challenge, response_id: int) -> HttpResponse:
    return _show_evidence(request, challenge, _find_response(challenge, response_id))


@require_POST
@challenge_view()
def rule_language(request: ChallengeRequest, challenge: Challenge, response_id: int) -> HttpResponse:
    response = _find_response(challenge, response_id)
    form = RulingForm(request.POST)
    if not form.is_valid():
        return _show_evidence(request, challenge, response, form)
    wrong = form.cleaned_data["wrong"]
    rule_on_language(response, wrong=wrong, actor=request.user, reason=form.cleaned_data["reason"])
    if wrong:
        messages.success(request, _("The reply now gets the penalty for the wrong language."))
    else:
        messages.success(request, _("The penalty is lifted. The reply is unscored until it has been judged and rated."))
    return redirect("response-evidence", challenge.slug, response.pk)


def _show_evidence(
    request: ChallengeRequest, challenge: Challenge, response: Response, form: RulingForm | None = None
) -> HttpResponse:
    item = response.item
    results = current_results(challenge).results
    titles = _value_titles(challenge, results)
    own = response.team.name, item_id(item.language, item.task, item.key)
    ratings = evidence.rating_rows(response)
    rating_tables: dict[tuple[str, ...], list[evidence.RatingRow]] = {}
    for row in ratings:  # An audit asks other questions than the official study, and gets a table of its own.
        rating_tables.setdefault(tuple(sorted(row.scores)), []).append(row)
    wrong = Fault.WRONG_LANGUAGE in response.faults
    context = {
        "response": response,
        "task": challenge.protocol.task(item.task),
        "values": [(titles.get(v.dimension, v.dimension), v) for v in results.items if (v.team, v.item) == own],
        "conversation": evidence.conversation(challenge, response),
        "recordings": evidence.other_recordings(challenge, response),
        "facts": evidence.other_content(response),
        "rating_tables": [
            ([titles.get(key, key) for key in keys], [(row, [row.scores[key] for key in keys]) for row in rows])
            for keys, rows in rating_tables.items()
        ],
        "some_left_out": any(row.left_out for row in ratings),
        "verdicts": evidence.verdict_cards(challenge, response),
        "measurements": [
            (each.scorer, [(titles.get(key, key), evidence.as_text(value)) for key, value in each.values.items()])
            for each in response.measurements.filter(current=True).order_by("scorer")
        ],
        "others": item.responses.filter(current=True).select_related("team").order_by("team_id"),
        "wrong_language": wrong,
        "overruled": wrong != (Fault.WRONG_LANGUAGE in response.found_faults),
        "form": form or RulingForm(initial={"wrong": not wrong}),
    }
    return render(request, "scoring/leaderboard/response.html", context, status=400 if form else 200)
