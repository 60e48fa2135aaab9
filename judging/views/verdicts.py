"""Reading, importing and overruling verdicts."""

import json
from dataclasses import dataclass
from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _

from challenge.accounts.access import ChallengeRequest, challenge_view
from challenge.common.problems import InputError
from challenge.domain.uploads import consume_source, receive_file
from challenge.models import Challenge
from challenge.protocol import Dimension, Protocol
from challenge.ui.forms import errors_as_messages, errors_on, posted, redirect_back
from challenge.ui.pagination import page_of
from challenge.ui.tags.text import say
from judging.domain.verdict_files.imports import import_verdicts
from judging.domain.verdicts import counting_verdicts, describe_overruling, overrule
from judging.domain.withdrawals import WITHDRAWABLE, imported_with, withdraw_verdict
from judging.models import Verdict
from judging.views.forms.verdicts import ImportForm, OverrulingForm, VerdictFilter, WithdrawalForm

PROBLEMS_SHOWN = 200


@dataclass(frozen=True)
class ScoreLine:
    dimension: Dimension
    score: Any
    reason: str


@challenge_view()
def verdict_list(request: ChallengeRequest, challenge: Challenge) -> HttpResponse:
    form = VerdictFilter(challenge, request.GET)
    form.is_valid()
    fields = {"team": "response__team", "judge": "judge", "status": "status", "source": "source"}
    chosen = {fields[name]: value for name, value in form.cleaned_data.items() if value}
    verdicts = Verdict.objects.filter(response__team__challenge=challenge, response__current=True, **chosen)
    page = page_of(request, verdicts.order_by("-id").values_list("id", flat=True))
    shown = Verdict.objects.filter(pk__in=list(page)).select_related(
        "judge", "withdrawal", "response__team", "response__item"
    )
    rows = list(shown.defer("prompt", "raw_reply").order_by("-id"))
    counting = counting_verdicts(challenge, responses=[verdict.response_id for verdict in rows])
    context = {
        "form": form,
        "filtered": bool(chosen),
        "page": page,
        "rows": [(verdict, _score_lines(challenge.protocol, verdict)) for verdict in rows],
        "counting": {verdict.id for verdict in counting.values()},
    }
    return render(request, "judging/judges/verdicts.html", context)


@challenge_view()
def detail(request: ChallengeRequest, challenge: Challenge, pk: int) -> HttpResponse:
    verdicts = Verdict.objects.select_related("judge", "author", "response__item", "response__team__challenge")
    verdict = get_object_or_404(verdicts, pk=pk, response__team__challenge=challenge)
    if "withdraw" in request.POST:
        return _withdraw(request, challenge, verdict)
    response, protocol = verdict.response, challenge.protocol
    counting = counting_verdicts(challenge, responses=[response.pk]).get(response.pk)
    judged = protocol.dimensions_of(response.item.task, "judge")
    form = OverrulingForm(judged, counting.scores if counting else {}, posted(request))
    if form.is_valid():
        with errors_on(form):
            form.refuse_if_stale(form.initial)
            ruling = overrule(response, form.scores, reason=form.cleaned_data["reason"], author=request.user)
            messages.success(request, say(describe_overruling(ruling)))
            return redirect("verdict", challenge.slug, ruling.pk)
    context = {
        "verdict": verdict,
        "response": response,
        "task": protocol.task(response.item.task),
        "lines": _score_lines(protocol, verdict),
        "counting": counting,
        "settings": json.dumps(verdict.settings, ensure_ascii=False) if verdict.settings else "",
        "form": form,
        "withdrawable": verdict.source in WITHDRAWABLE and not hasattr(verdict, "withdrawal"),
        "imported_count": imported_with(verdict).count() if verdict.source == Verdict.Source.IMPORT else 0,
    }
    return render(request, "judging/judges/verdict.html", context)


def _withdraw(request: ChallengeRequest, challenge: Challenge, verdict: Verdict) -> HttpResponse:
    """Other pages post here too, and say where to go back to."""
    form = WithdrawalForm(request.POST)
    with errors_as_messages(request):
        withdraw_verdict(verdict, reason=form.cleaned_data["reason"] if form.is_valid() else "", author=request.user)
        if verdict.source == Verdict.Source.IMPORT:
            messages.success(request, _("The import is withdrawn."))
        else:
            messages.success(request, _("The overruling is withdrawn. The reply follows the judge again."))
    return redirect_back(request.POST.get("next", ""), "verdict", challenge.slug, verdict.pk)


@challenge_view()
def upload(request: ChallengeRequest, challenge: Challenge) -> HttpResponse:
    form = ImportForm(challenge, posted(request), request.FILES or None)
    context: dict[str, Any] = {"form": form, "has_submissions": challenge.teams.exclude(submission=None).exists()}
    if form.is_valid():
        choices = dict(form.cleaned_data)
        team, file = choices.pop("team"), choices.pop("file")
        try:
            with consume_source(receive_file(challenge, request.user, file)) as source:
                imported = import_verdicts(team, source.path, name=source.name, by=request.user, **choices)
        except InputError as error:
            context |= {"rejected": True, "problems": error.problems[:PROBLEMS_SHOWN]}
        else:
            context |= {"imported": imported, "problems": imported.warnings[:PROBLEMS_SHOWN]}
    return render(request, "judging/judges/import.html", context)


def _score_lines(protocol: Protocol, verdict: Verdict) -> list[ScoreLine]:
    return [
        ScoreLine(dimension, verdict.scores[dimension.key], verdict.reasons.get(dimension.key, ""))
        for dimension in protocol.dimensions
        if dimension.key in verdict.scores
    ]
