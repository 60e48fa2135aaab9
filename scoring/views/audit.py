"""The pages of the judge audit, which compares judges with raters."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from django.contrib import messages
from django.db.models import Count, Q
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _

from annotation.models import Clip, Kind, Study
from challenge.accounts.access import ChallengeRequest, challenge_view
from challenge.common.problems import Message
from challenge.models import Challenge, Response
from challenge.protocol import Dimension
from challenge.ui.forms import errors_as_messages, errors_on, posted
from challenge.ui.pagination import page_of
from judging.domain.verdicts import counting_verdicts
from judging.models import Appointment, Judge, Verdict
from scoring.aggregators.base import aggregate, load_aggregator
from scoring.domain.audit.corrected import correct_leaderboard
from scoring.domain.audit.corrected_table import lay_out_corrected
from scoring.domain.audit.disagreements import largest_disagreements
from scoring.domain.audit.explanations import HEADLINES, TONES, explain
from scoring.domain.audit.flag_decisions import decide_flag
from scoring.domain.audit.rankings import compare_standings, rank_calibrated, rank_under_other_judges, usable_fits
from scoring.domain.audit.reply_flags import flag_replies
from scoring.domain.audit.rows import (
    audit_of,
    audit_rows,
    audit_snapshot,
    compare_judges,
    count_outdated,
    rated_dimensions,
)
from scoring.domain.audit.samples import draw_audit_study
from scoring.domain.evidence import gather_snapshot
from scoring.domain.judged_pairs import pair_studies
from scoring.maths.calibration import EPSILONS, Calibration, Conclusion
from scoring.views import audit_charts
from scoring.views.forms.audit import FlagForm, SampleForm

WORST_FIRST = ("bad", "warn", "info", "good", "")


@dataclass(frozen=True)
class Group:
    """One result, ready to be shown."""

    result: Calibration
    dimension: Dimension
    official: bool
    url: str

    @property
    def headline(self) -> Message:
        return HEADLINES[self.result.conclusion]

    @property
    def tone(self) -> str:
        return TONES[self.result.conclusion]

    @property
    def sentences(self) -> list[Message]:
        return explain(self.result)

    @property
    def figures(self) -> list[float | None]:
        return [self.result.headline(each) for each in (self.result.closeness, self.result.one_rater)]


@challenge_view()
def overview(request: ChallengeRequest, challenge: Challenge) -> HttpResponse:
    snapshot = gather_snapshot(challenge, audit=True)
    groups = _groups(challenge, audit_snapshot(challenge.protocol, snapshot))
    settled = [group for group in groups if group.result.conclusion != Conclusion.TOO_FEW]
    audited = {group.dimension.key for group in groups if group.result.clips}
    real = Q(clips__kind=Kind.REAL, clips__state=Clip.State.ACTIVE)
    context = {
        "judged": any(verdict.status == "scored" for verdict in snapshot.verdicts),
        "has_pairs": pair_studies(challenge).exists(),
        "outdated": count_outdated(snapshot),
        "lead": min(settled, key=lambda group: (not group.official, WORST_FIRST.index(group.tone)), default=None),
        "groups": sorted((group for group in groups if group.result.clips), key=lambda group: not group.official),
        "unaudited": [each for each in challenge.protocol.dimensions_of(scored_by="judge") if each.key not in audited],
        "unheard": [each for each in challenge.protocol.dimensions_of(scored_by="raters") if each.key not in audited],
        "studies": challenge.studies.filter(purpose=Study.Purpose.AUDIT).annotate(size=Count("clips", filter=real)),
    }
    return render(request, "scoring/audit/overview.html", context)


@challenge_view()
def detail(request: ChallengeRequest, challenge: Challenge, judge: int, dimension: str, language: str) -> HttpResponse:
    name = get_object_or_404(Judge, pk=judge, appointments__challenge=challenge).name
    panel = request.GET.get("raters") if request.GET.get("raters") in EPSILONS else "skilled"
    protocol = challenge.protocol
    rows = list(audit_rows(protocol, gather_snapshot(challenge, audit=True), [dimension]))
    groups = _groups(challenge, audit_of(protocol, rows, EPSILONS[str(panel)]))
    group = next((each for each in groups if (each.result.judge, each.result.language) == (name, language)), None)
    if group is None:
        raise Http404
    result = group.result
    context = {"group": group, "result": result, "siblings": [each for each in groups if each.result.judge == name]}
    if result.closeness.count:
        scale = group.dimension
        disagreements = largest_disagreements(challenge, result, rows)
        context |= {
            "panel": panel,
            "response_page": load_aggregator(protocol).response_page,
            "constant_answer": audit_charts.level_name(scale, result.constant_answer or 0),
            "plot": audit_charts.calibration_plot(result) if result.ordered else None,
            "spread": audit_charts.score_spread(result, scale) if result.ordered else None,
            "confusion": audit_charts.confusion_table(result, scale),
            "teams": audit_charts.team_bias(_("In this language"), result.teams, result.ordered),
            "pooled_teams": audit_charts.team_bias(
                _("In all languages"), result.teams_in_all_languages, result.ordered
            ),
            "disagreements": [
                (
                    each,
                    audit_charts.level_name(scale, each.judged),
                    [audit_charts.level_name(scale, value) for value in each.rated],
                )
                for each in disagreements
            ],
        }
    return render(request, "scoring/audit/detail.html", context)


@challenge_view()
def corrected(request: ChallengeRequest, challenge: Challenge) -> HttpResponse:
    protocol, snapshot = challenge.protocol, gather_snapshot(challenge, audit=True)
    leaderboard = correct_leaderboard(protocol, snapshot)
    table = leaderboard and lay_out_corrected(protocol, aggregate(protocol, snapshot), leaderboard)
    return render(request, "scoring/audit/corrected.html", {"corrected": table})


@challenge_view()
def rankings(request: ChallengeRequest, challenge: Challenge) -> HttpResponse:
    protocol, snapshot = challenge.protocol, gather_snapshot(challenge, audit=True)
    calibrable = rated_dimensions(snapshot) & {each.key for each in protocol.dimensions_of(scored_by="judge")}
    audit = audit_of(protocol, list(audit_rows(protocol, snapshot, calibrable)))
    calibrated = rank_calibrated(protocol, snapshot, audit)
    alternatives = rank_under_other_judges(protocol, snapshot) + ([calibrated] if calibrated else [])
    official = aggregate(protocol, snapshot, intervals=False)
    context = {
        "alternatives": alternatives,
        "tables": compare_standings(official, alternatives),
        "fits": _groups(challenge, usable_fits(protocol, snapshot, audit)),
    }
    return render(request, "scoring/audit/rankings.html", context)


@challenge_view(shows_teams=False)
def judges(request: ChallengeRequest, challenge: Challenge) -> HttpResponse:
    groups = []
    if _has_second_opinions(challenge):
        groups = _groups(challenge, compare_judges(challenge.protocol, gather_snapshot(challenge, audit=True)))
    context = {
        "pairs": [
            (group, other, closeness, group.result.headline(closeness))
            for group in groups
            for other, closeness in group.result.other_judges.items()
            if other > group.result.judge
        ],
        "repeated": [group for group in groups if group.result.repeats.count],
    }
    return render(request, "scoring/audit/judges.html", context)


def _has_second_opinions(challenge: Challenge) -> bool:
    verdicts = Verdict.objects.filter(response__team__challenge=challenge).exclude(judge=None)
    return verdicts.order_by().values("judge", "repeat").distinct().count() > 1


@challenge_view()
def flags(request: ChallengeRequest, challenge: Challenge) -> HttpResponse:
    form = FlagForm(posted(request))
    if form.is_valid():
        response = get_object_or_404(Response, pk=form.cleaned_data.pop("response"), team__challenge=challenge)
        with errors_as_messages(request):
            decide_flag(response, author=request.user, **form.cleaned_data)
        return redirect(request.get_full_path())
    flagged = flag_replies(challenge)
    page = page_of(request, flagged)
    counting = counting_verdicts(challenge, responses=[each.response for each in page])
    context = {
        "page": page,
        "response_page": load_aggregator(challenge.protocol).response_page,
        "rows": [(each, counting.get(each.response)) for each in page],
        "teams": Counter(each.team for each in flagged if not each.dismissal).most_common(),
    }
    return render(request, "scoring/audit/flags.html", context)


@challenge_view(shows_teams=False)
def sample(request: ChallengeRequest, challenge: Challenge) -> HttpResponse:
    form = SampleForm(challenge.protocol, posted(request))
    if form.is_valid():
        with errors_on(form):
            study = draw_audit_study(challenge, by=request.user, **form.cleaned_data)
            messages.success(request, _("The sample is drawn. Open the study, and raters will find it on their page."))
            return redirect("study", challenge.slug, study.pk)
    return render(request, "scoring/audit/sample.html", {"form": form})


def _groups(challenge: Challenge, results: Sequence[Calibration]) -> list[Group]:
    appointments = {
        each.judge.name: each for each in Appointment.objects.filter(challenge=challenge).select_related("judge")
    }
    groups = []
    for result in results:
        dimension, appointment = challenge.protocol.dimension(result.dimension), appointments.get(result.judge)
        if appointment:
            official = dimension.scored_by == "judge" and not set(dimension.tasks).isdisjoint(
                appointment.official_tasks
            )
            url = reverse("audit-detail", args=[challenge.slug, appointment.judge_id, dimension.key, result.language])
            groups.append(Group(result, dimension, official, url))
    return groups
