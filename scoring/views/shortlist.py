"""Choosing the teams that go on to human rating."""

from dataclasses import dataclass
from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _

from challenge.accounts.access import ChallengeRequest, challenge_view
from challenge.domain.edits import shortlist_teams
from challenge.models import Challenge, Team
from challenge.ui.forms import errors_on, posted
from challenge.ui.tags.text import say
from challenge.views.forms.teams import ShortlistForm
from scoring.aggregators.results import FINAL, OVERALL, Results
from scoring.domain.leaderboard.grids import Line, leaderboard_grids
from scoring.domain.leaderboard.links import Links
from scoring.domain.phases.machine_scores import rankable_columns
from scoring.domain.phases.shortlist import COMPETING, cut_after, shortlist_ranking
from scoring.views.forms.phases import CutForm


@dataclass(frozen=True)
class Candidate:
    team: Team
    line: Line | None  # None where it has no submission, or nothing is ranked


@challenge_view()
def shortlist(request: ChallengeRequest, challenge: Challenge) -> HttpResponse:
    competing = list(challenge.teams.filter(status__in=COMPETING).order_by("name"))
    form = ShortlistForm(posted(request), competing, initial=_shortlist_of(challenge))
    if form.is_valid():
        with errors_on(form), form.saving(challenge, _shortlist_of):
            chosen = [team.pk for team in competing if str(team.pk) in form.cleaned_data["team"]]
            shortlist_teams(challenge, chosen, request.user, form.cleaned_data["reason"])
            messages.success(request, _("Teams that go on to human rating: %(count)s.") % {"count": len(chosen)})
            return redirect("teams", challenge.slug)

    results = shortlist_ranking(challenge)
    columns = rankable_columns(results) if results and "ranked_on" in results.method else []
    cut_form = CutForm(request.GET, [(column.key, say(column.title)) for column in columns])
    asked = cut_form.cleaned_data if cut_form.is_valid() else {}
    if asked.get("by"):
        results = shortlist_ranking(challenge, asked["by"])
    ticked = {team.name for team in competing if str(team.pk) in set(map(str, form["team"].value()))}
    places = asked.get("places") or (len(ticked) if len(ticked) < len(competing) else 0)
    is_ranked = bool(results and any(standing.rank for standing in results.standings))
    cut = cut_after(results, places) if results and is_ranked and places else None
    is_proposal = bool(cut and asked.get("places") and not form.is_bound)
    if cut and is_proposal:
        ticked = set(cut.above)
    candidates = _in_ranked_order(competing, results)
    context = {
        "teams": [(each, each.team.name in ticked) for each in candidates],
        "headings": next(([cell.heading for cell in each.line.cells] for each in candidates if each.line), []),
        "unranked": [each for each in results.standings if each.withheld] if results else [],
        "form": form,
        "cut_form": cut_form,
        "has_columns": bool(columns),
        "results": results,
        "is_ranked": is_ranked,
        "is_proposal": is_proposal,
        "cut": cut,
    }
    return render(request, "scoring/phases/shortlist.html", context)


def _shortlist_of(challenge: Challenge) -> dict[str, Any]:
    return {"team": list(challenge.teams.filter(status=Team.Status.RANKED).values_list("pk", flat=True))}


def _in_ranked_order(teams: list[Team], results: Results | None) -> list[Candidate]:
    grids = leaderboard_grids(results, OVERALL, Links(None, OVERALL)) if results else []
    lines = {line.team: line for line in grids[0].lines} if grids and grids[0].headings[0].column.key == FINAL else {}
    places = {name: place for place, name in enumerate(lines)}
    ordered = sorted(teams, key=lambda team: places.get(team.name, len(places)))
    return [Candidate(team, lines.get(team.name)) for team in ordered]
