"""One full-duplex response on a timeline, with its audio and a form to overrule its label."""

from dataclasses import dataclass
from urllib.parse import urlencode

from django.contrib import messages
from django.db.models import QuerySet
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse

from challenge.accounts.access import ChallengeRequest, challenge_view
from challenge.models import Challenge, Response
from challenge.storage.renditions import Rendition, open_rendition
from challenge.ui.audio_responses import serve_audio
from challenge.ui.forms import errors_as_messages, errors_on
from challenge.ui.tags.text import say
from judging.domain.verdicts import describe_overruling
from scoring.aggregators.duplex.options import task_rules
from scoring.domain.duplex.badges import label_levels, label_title
from scoring.domain.duplex.overrulings import overrule_label
from scoring.domain.duplex.profile import STATES
from scoring.domain.duplex.protocols import is_full_duplex
from scoring.domain.duplex.records import team_records
from scoring.domain.duplex.timelines import RUNS, build_timeline, inspect, recordings_of
from scoring.views.forms.duplex import OverrulingForm
from scoring.views.forms.duplex_filters import RecordFilter
from scoring.views.timeline_findings import Finding, describe


@dataclass(frozen=True)
class Neighbours:
    """The previous and next of the team's items that pass the list's filter."""

    previous: int | None
    following: int | None


def _responses(challenge: Challenge) -> QuerySet[Response]:
    if not is_full_duplex(challenge.protocol):
        raise Http404
    return Response.objects.filter(team__challenge=challenge).select_related("item", "team__challenge")


@challenge_view()
def timeline(request: ChallengeRequest, challenge: Challenge, response_id: int) -> HttpResponse:
    response, protocol = get_object_or_404(_responses(challenge), pk=response_id), challenge.protocol
    filters = RecordFilter(challenge, request.GET.dict())
    others = [team for team in filters.submitted if team != response.team]
    compared = [team for team in others if str(team.pk) == request.GET.get("compare")]
    responses = [response, *_responses(challenge).filter(item=response.item, team__in=compared, current=True)]
    shown = [inspect(challenge, each) for each in responses]
    findings = [describe(protocol, each) for each in shown]
    if request.method == "POST" and _overrule(request, challenge, findings):
        return redirect(request.get_full_path())

    rules = task_rules(protocol)[response.item.task]
    list_page = "duplex-review" if filters.chosen.get("show") == "review" else "duplex-items"
    context = {
        "response": response,
        "task": protocol.task(response.item.task),
        "rules": rules,
        "wanted": label_title(rules.wanted_label, label_levels(protocol)),
        "timeline": build_timeline(challenge, shown, "event"),
        "clean_timeline": build_timeline(challenge, shown, "clean"),
        "findings": findings,
        "states": STATES,
        "others": others,
        "compared": compared,
        "filters": filters,
        "list_url": f"{reverse(list_page, args=[challenge.slug])}?{urlencode(filters.chosen)}",
        "neighbours": _neighbours(filters, response),
    }
    return render(request, "scoring/duplex/timeline.html", context)


def _overrule(request: ChallengeRequest, challenge: Challenge, findings: list[Finding]) -> bool:
    """Saves an overruling. If it is refused, the finding's form says why."""
    finding = next((each for each in findings if str(each.inspected.response.pk) == request.POST.get("response")), None)
    if finding is None:
        raise Http404
    response = finding.inspected.response
    form = OverrulingForm(challenge.protocol, response.pk, request.POST, finding.inspected.record.assessment.label)
    if form.is_valid():
        with errors_on(form):
            form.refuse_if_stale(form.initial)
    if form.errors:
        finding.form = finding.form and form
        return False
    with errors_as_messages(request):
        ruling = overrule_label(response, author=request.user, **form.cleaned_data)
        messages.success(request, say(describe_overruling(ruling)))
    return True


def _neighbours(filters: RecordFilter, response: Response) -> Neighbours:
    records = team_records(filters.challenge, [response.team])[response.team]
    position = next((index for index, record in enumerate(records) if record.response == response.pk), None)
    if position is None:
        return Neighbours(None, None)
    before, after = filters.narrow(records[:position]), filters.narrow(records[position + 1 :])
    return Neighbours(before[-1].response if before else None, after[0].response if after else None)


@challenge_view()
def audio(request: ChallengeRequest, challenge: Challenge, response_id: int, run: str) -> HttpResponse:
    """Both sides in one file, so that they cannot drift apart while playing."""
    response = get_object_or_404(_responses(challenge), pk=response_id)
    sources = tuple(each["sha256"] for each in recordings_of(response, run)) if run in RUNS else ()
    if not sources:
        raise Http404
    return serve_audio(request, open_rendition(Rendition(sources)))
