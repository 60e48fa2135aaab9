from collections import Counter
from typing import Any
from urllib.parse import urlencode

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.http import require_safe

from annotation.models import Study
from challenge.accounts.access import ChallengeRequest, View, challenge_view
from challenge.common.problems import Message
from challenge.models import Challenge
from judging.models import Verdict
from scoring.aggregators.base import load_aggregator
from scoring.aggregators.memory import collection_paused
from scoring.aggregators.results import OVERALL, Results
from scoring.domain.comparisons.live import tie_break_results
from scoring.domain.comparisons.sections import lay_out_comparison
from scoring.domain.comparisons.tie_breaks import breakable_ties
from scoring.domain.duplex.protocols import has_anchors
from scoring.domain.leaderboard.links import Links
from scoring.domain.leaderboard.plots import interval_plot
from scoring.domain.leaderboard.published import published_tracks
from scoring.domain.leaderboard.reference import find_reference
from scoring.domain.results_cache import current_results
from scoring.domain.uncertainty import columns_near_ceiling, describe_ranking

RATING_STATES = (Study.State.OPEN, Study.State.PAUSED)


def results_view(view: View) -> View:
    """Like `challenge_view`, for a read-only page of results. It pauses garbage collection, for speed."""
    return require_safe(challenge_view()(collection_paused()(view)))


def chosen_scope(request: HttpRequest, languages: list[str]) -> str:
    language = request.GET.get("language", "")
    return language if language in languages else OVERALL


def page_context(request: ChallengeRequest, results: Results) -> dict[str, Any]:
    """What `scoring/leaderboard/frame.html` and the language switch need."""
    return {
        "results": results,
        "scope": chosen_scope(request, results.languages),
        "languages": results.languages,
        "detail_page": load_aggregator(request.access.challenge.protocol).detail_page,
    }


@results_view
def leaderboard(request: ChallengeRequest, challenge: Challenge) -> HttpResponse:
    results = current_results(challenge).results
    context = page_context(request, results)
    scope = context["scope"]
    unscored: Counter[str] = Counter()
    withheld: dict[Message, list[str]] = {}
    for standing in results.standings:
        if standing.withheld:
            withheld.setdefault(standing.withheld, []).append(standing.team)
        for owed in standing.outstanding:
            unscored[owed.source] += owed.count
    links = Links(challenge, scope)
    reference = find_reference(challenge.protocol, results, scope, parts="parts" in request.GET)
    overrulings = Verdict.objects.filter(judge=None, withdrawal=None, response__team__challenge=challenge)
    context |= {
        "reference": reference,
        # One system alone, or the delay anchors of 2026, suggest that the user came for the comparison.
        "reference_open": len(results.standings) == 1 or "anchors" in challenge.protocol.scoring,
        "lacks_anchors": has_anchors(challenge.protocol) and not _has_delay_scale(results),
        "overruled": overrulings.filter(response__current=True).order_by().values("response").distinct().count(),
        "parts": "parts" in request.GET,
        "has_parts": not all(column.headline for column in results.columns),
        "unscored": sorted(unscored.items()),
        "withheld": list(withheld.items()),
        "rating_open": challenge.studies.filter(purpose=Study.Purpose.OFFICIAL, state__in=RATING_STATES).exists(),
        "plot": interval_plot(results, results.columns[0], scope, links) if results.has_final else None,
        "words": describe_ranking(results) if scope == OVERALL else [],
        "near_ceiling": columns_near_ceiling(results, scope),
        "ties": _tie_links(challenge, results, links) if scope == OVERALL else [],
        "tie_breaks": [
            (study, lay_out_comparison(challenge.protocol, found))
            for study, found in tie_break_results(challenge).items()
        ],
    }
    return render(request, "scoring/leaderboard/leaderboard.html", context)


def _tie_links(challenge: Challenge, results: Results, links: Links) -> list[tuple[list[str], str]]:
    """The teams of each tie, and the page that breaks it."""
    ids, page = links.keys, reverse("tie-break-new", args=[challenge.slug])
    ties = [[standing.team for standing in tie] for tie in breakable_ties(results)]
    return [(tie, f"{page}?{urlencode({'teams': [ids.get(team) for team in tie]}, doseq=True)}") for tie in ties]


def _has_delay_scale(results: Results) -> bool:
    fastest, baseline = (results.method.get(f"{name}_delay") for name in ("fastest", "baseline"))
    return bool(fastest and baseline and fastest < baseline)


@require_safe
def published_2026(request: HttpRequest) -> HttpResponse:
    """Open to all: these figures are public already, and belong to no challenge on this server."""
    tracks = published_tracks()
    languages = tracks[0].results.languages
    scope = chosen_scope(request, languages)
    shown = [(track, interval_plot(track.results, track.results.columns[0], scope)) for track in tracks]
    context = {"tracks": shown, "scope": scope, "languages": languages, "parts": "parts" in request.GET}
    return render(request, "scoring/leaderboard/published.html", context)
