"""The pages that ask how far the ranking can be trusted."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from django.http import HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _

from challenge.accounts.access import ChallengeRequest
from challenge.models import Challenge
from challenge.ui.charts import Bars, Cell, HeatMap, Lines, Point, Row, Series
from challenge.ui.pagination import page_of
from challenge.ui.tags.text import language_title, say
from scoring.aggregators.base import aggregate
from scoring.aggregators.results import FINAL, Column, Results
from scoring.aggregators.snapshot import Snapshot
from scoring.domain.evidence import gather_snapshot
from scoring.domain.leaderboard.links import Links
from scoring.domain.leaderboard.plots import interval_plot, pair_matrix
from scoring.domain.result_formats import format_value
from scoring.domain.results_cache import current_results
from scoring.domain.sensitivity import Ranking, Sensitivity, assess_sensitivity, reweigh
from scoring.domain.uncertainty import columns_near_ceiling, describe_ranking, precision_of
from scoring.maths import planning
from scoring.maths.planning import Precision
from scoring.views.forms.leaderboard import GapForm, WeightsForm
from scoring.views.leaderboard import page_context, results_view

PLOTTED_RATINGS_PER_CLIP = (1, 3, 5)
PLOTTED_PANELS = (5, 7, 10, 15, 20, 30, 40, 50)
LISTED_RATERS = 25
LISTED_PAIRS = 30


@results_view
def uncertainty(request: ChallengeRequest, challenge: Challenge) -> HttpResponse:
    results = current_results(challenge).results
    context = page_context(request, results)
    scope = context["scope"]
    links = Links(challenge, scope)
    plots = (interval_plot(results, column, scope, links) for column in results.columns if column.headline)
    pairs = page_of(request, results.differences, LISTED_PAIRS)
    context |= {
        "plots": [plot for plot in plots if plot],
        "words": describe_ranking(results),
        "matrix": pair_matrix(results),
        "pairs": pairs,
        "linked_pairs": [(pair, links.comparison(pair.second, pair.first)) for pair in pairs],
        "near_ceiling": columns_near_ceiling(results, scope),
    }
    return render(request, "scoring/leaderboard/uncertainty.html", context)


@results_view
def sensitivity(request: ChallengeRequest, challenge: Challenge) -> HttpResponse:
    if challenge.protocol.dimensions_of(scored_by="raters"):
        snapshot = gather_snapshot(challenge)
        results = aggregate(challenge.protocol, snapshot, intervals=False)
    else:  # Only the raters' part needs the evidence.
        snapshot, results = Snapshot(), current_results(challenge).results
    context = page_context(request, results)
    if found := assess_sensitivity(challenge.protocol, snapshot, results):
        context |= _sensitivity_context(request, results, found)
    return render(request, "scoring/leaderboard/sensitivity.html", context)


def _sensitivity_context(request: ChallengeRequest, results: Results, found: Sensitivity) -> dict[str, Any]:
    final = results.all_columns()[FINAL]
    weighted = [column for column in results.columns if column.weight]
    form = WeightsForm(weighted, request.GET)
    own = reweigh(results, form.cleaned_data) if form.is_valid() else None
    alternatives = found.alternatives()
    movers = [(rater, each) for rater, each in found.without_rater.items() if each.ranks != found.official.ranks]
    without = [(_("Without %(rater)s") % {"rater": rater}, ranking) for rater, ranking in movers[:LISTED_RATERS]]
    by_language = [(_("%(language)s only") % {"language": language_title(k)}, r) for k, r in found.by_language.items()]
    spans = {team: [rank, *(each.ranks[team] for each in alternatives)] for team, rank in found.official.ranks.items()}

    def shifts(title: str, rows: list[tuple[str, Ranking | None]]) -> HeatMap | None:
        return _rank_shifts(title, found.official, [(label, each) for label, each in rows if each], final)

    return {
        "found": found,
        "form": form if len(weighted) > 1 else None,
        "alternatives": len(alternatives),
        "unchanged": sum(each.ranks == found.official.ranks for each in alternatives),
        "spans": [(team, ranks[0], min(ranks), max(ranks), ranks.count(ranks[0]) - 1) for team, ranks in spans.items()],
        "own": shifts(_("Your weights"), [(_("Your weights"), own)]),
        "weights": shifts(_("Other weights"), list(_weight_rows(found, results))),
        "by_language": shifts(_("One language at a time"), list(by_language)),
        "raters": shifts(_("The raters"), [(_("Rater bias removed"), found.unbiased), *without]),
        "movers": len(movers),
    }


def _weight_rows(found: Sensitivity, results: Results) -> Iterator[tuple[str, Ranking | None]]:
    titles = {key: {"column": say(column.title)} for key, column in results.all_columns().items()}
    yield _("Equal weights"), found.equal_weights
    for key, ranking in found.doubled.items():
        yield _("%(column)s doubled") % titles[key], ranking
    for key, ranking in found.dropped.items():
        yield _("%(column)s left out") % titles[key], ranking


def _rank_shifts(title: str, official: Ranking, rows: list[tuple[str, Ranking]], final: Column) -> HeatMap | None:
    if not rows:
        return None

    def cell(team: str, ranking: Ranking) -> Cell:
        rise = official.ranks[team] - ranking.ranks[team]
        arrow = "▲ " if rise > 0 else "▼ " if rise < 0 else ""
        return Cell(rise or None, text=f"{arrow}{ranking.ranks[team]} ({format_value(ranking.finals[team], final)})")

    rows = [(_("Official"), official), *rows]
    cells = [[cell(team, ranking) for team in official.ranks] for _label, ranking in rows]
    labels = [label for label, _ranking in rows]
    return HeatMap(title, labels, list(official.ranks), cells, domain=(-3, 3), centre=0, hide_title=True)


@results_view
def planner(request: ChallengeRequest, challenge: Challenge) -> HttpResponse:
    results = current_results(challenge).results
    context = page_context(request, results)
    precision = precision_of(results)
    if precision and precision.variance:
        final = results.all_columns()[FINAL]
        form = GapForm(request.GET if "gap" in request.GET else {"gap": _closest_gap(results, precision, final)})
        context |= {
            "precision": precision,
            "final": final,
            "form": form,
            "present_gap": planning.present_gap(precision),
            "least_gap": planning.least_gap(precision),
            "sources": _variance_sources(precision),
        }
        if form.is_valid():
            gap = form.cleaned_data["gap"]
            advice = planning.advise(precision, gap)
            context |= {"gap": gap, "advice": advice, "curves": _gap_curves(precision, gap, final)}
    return render(request, "scoring/leaderboard/planner.html", context)


def _closest_gap(results: Results, precision: Precision, final: Column) -> float:
    """The widest gap between neighbours that is not clear yet: the next one that more work could settle."""
    clear = {frozenset((each.first, each.second)) for each in results.differences if each.clear}
    ranked = [standing for standing in results.standings if standing.rank is not None]
    gaps = [(a.final or 0) - (b.final or 0) for a, b in pairwise(ranked) if {a.team, b.team} not in clear]
    gap = max(gaps, default=0) or planning.present_gap(precision) / 2
    return max(round(gap, final.decimals), 10**-final.decimals, 0.001)


def _variance_sources(precision: Precision) -> Bars | None:
    parts = {
        _("Raters"): precision.from_raters,
        _("Items"): precision.from_items,
        _("Noise"): precision.from_noise,
    }
    rows = [Row(label, 100 * part / precision.variance) for label, part in parts.items()]
    title = _("Where the uncertainty of a difference comes from")
    return Bars(title, rows, domain=(0, 100), digits=0, unit="%") if precision.raters else None


def _gap_curves(precision: Precision, gap: float, final: Column) -> Lines | None:
    if not precision.raters:
        return None
    series = [
        Series(
            _("Ratings per clip: %(count)s") % {"count": per_clip},
            [
                Point(size, planning.planned_gap(precision, size * precision.panels, per_clip))
                for size in PLOTTED_PANELS
            ],
        )
        for per_clip in PLOTTED_RATINGS_PER_CLIP
    ]
    title = _("The gap that a panel can find")
    note = _("The dashed line is the gap that you asked about.")
    return Lines(title, series, x_label=_("Raters for each language"), reference=gap, digits=final.decimals, note=note)
