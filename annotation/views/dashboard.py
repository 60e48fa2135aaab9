"""The live dashboard, agreement in detail, and one rater's page."""

import math
import time
from dataclasses import dataclass

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from annotation.domain.monitoring.groups import Group, load_groups
from annotation.domain.monitoring.interpretations import EXPLANATIONS, VERDICTS
from annotation.domain.monitoring.overview import survey_study
from annotation.domain.monitoring.raters import report_raters
from annotation.domain.studies import official_study, study_dimensions
from annotation.domain.trials.answers import plan_of
from annotation.domain.trials.plans import compared_teams, protocol_study
from annotation.maths.agreement import Reading
from annotation.models import Rater, Study
from annotation.views import charts
from annotation.views.notices import find_notices
from annotation.views.study_frame import chosen_group, plain_study_view, render_study, study_view, visible_team_names
from challenge.accounts.access import ChallengeRequest, challenge_view
from challenge.common.problems import Message
from challenge.models import Challenge
from challenge.ui.pagination import page_of

# An open dashboard waits this many times its last drawing time before it refreshes, to leave the server to raters.
REST_RATIO = 100
SHORTEST_REST_SECONDS = 15
TONES = {Reading.GOOD: "good", Reading.FAIR: "good", Reading.CLIPS_ALIKE: "info", Reading.POOR: "bad"}


@dataclass(frozen=True)
class ReadGroup:
    group: Group
    verdict: Message
    explanation: Message
    tone: str

    @classmethod
    def of(cls, group: Group) -> "ReadGroup":
        reading = group.brief_agreement.reading
        return cls(group, VERDICTS[reading], EXPLANATIONS[reading], TONES.get(reading, ""))


@challenge_view(shows_teams=False)
def first_study(request: ChallengeRequest, challenge: Challenge) -> HttpResponse:
    study = _default_study(challenge)
    return redirect("study", challenge.slug, study.pk) if study else render(request, "annotation/panel/no_study.html")


@study_view
def dashboard(request: ChallengeRequest, study: Study) -> HttpResponse:
    started = time.perf_counter()
    overview = survey_study(study)
    team_names = visible_team_names(request)
    # A side-by-side test's agreement is among its results, and its trials belong to no one team.
    is_plain = not study.is_side_by_side
    readings = [ReadGroup.of(group) for group in overview.groups if is_plain]
    widest_bias = max([1.0, *(abs(report.bias or 0) for report in overview.raters)])
    context = {
        "overview": overview,
        "notices": find_notices(overview),
        "readings": readings,
        "legend": {each.verdict: each for each in readings}.values(),
        "page": page_of(request, sorted(overview.raters, key=lambda report: not report.needs_review)),
        "bias_axis": (-widest_bias, widest_bias),
        "coverage_charts": [charts.coverage_chart(progress, team_names) for progress in overview.progress if is_plain],
        "rest_seconds": max(SHORTEST_REST_SECONDS, math.ceil(REST_RATIO * (time.perf_counter() - started))),
    }
    if not is_plain:
        context |= {"plan": plan_of(study), "teams": compared_teams(study), "dimensions": study_dimensions(study)}
    return render_study(request, study, "parts/live" if request.htmx else "dashboard", **context)


@plain_study_view
def agreement(request: ChallengeRequest, study: Study) -> HttpResponse:
    context = chosen_group(request, study)
    if group := context["group"]:
        context |= {
            "reading": ReadGroup.of(group),
            "histogram": charts.histogram_chart(group),
            "trend": charts.trend_chart(group),
            "rater_map": charts.rater_map(group),
        }
    return render_study(request, study, "agreement", **context)


@challenge_view(shows_teams=False)
def rater_page(request: ChallengeRequest, challenge: Challenge, rater_id: int) -> HttpResponse:
    rater = get_object_or_404(challenge.raters, pk=rater_id)
    studies = list(challenge.studies.all())
    study = next((each for each in studies if str(each.pk) == request.GET.get("study")), _default_study(challenge))
    context = {
        "rater": rater,
        "study": study,
        "studies": studies,
        "exclusions": rater.exclusions.select_related("author", "lifted_by").order_by("-pk"),
        "dismissals": rater.dismissals.filter(study=study).select_related("author", "lifted_by").order_by("-pk"),
    }
    return render(request, "annotation/panel/rater.html", context | (_rater_figures(study, rater) if study else {}))


def _rater_figures(study: Study, rater: Rater) -> dict[str, object]:
    groups = load_groups(study, rater.language)
    report = next((each for each in report_raters(study, groups) if each.rater == rater), None)
    if report is None:
        return {}
    scales = [group for group in groups if group.screening]
    sections = [
        (figures, charts.scale_use_chart(figures, group), charts.drift_chart(group, group.raters.index(rater)))
        for figures, group in zip(report.dimensions, scales, strict=True)
        if figures.figures.ratings and not study.is_side_by_side
    ]
    return {"report": report, "sections": sections}


def _default_study(challenge: Challenge) -> Study | None:
    if challenge.protocol.dimensions_of(scored_by="raters"):
        return official_study(challenge)
    return protocol_study(challenge) or challenge.studies.last()
