"""Reviewing takes, one after another."""

from typing import Any

from django.contrib import messages
from django.db.models import Count, Q, QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from authoring.domain.casting import cast_lines, current_takes
from authoring.domain.emotion_checks import hearings
from authoring.domain.line_cards import scene_of
from authoring.domain.take_checks import FAULTS
from authoring.domain.take_transcripts import transcribe_again, transcript_job
from authoring.domain.takes import MOST_ERRORS, accept_faultless, faultless_takes, open_take, review_take
from authoring.drafting.wording import emotion_title
from authoring.models import Take
from authoring.views.forms.takes import NOTE_CHARACTERS, ReviewForm
from authoring.views.guards import authoring_view
from challenge.accounts.access import ChallengeRequest
from challenge.common.problems import InputError, Problem
from challenge.models import Challenge
from challenge.ui.audio_responses import serve_audio
from challenge.ui.forms import errors_as_messages, redirect_back
from challenge.ui.pagination import page_of


@authoring_view
@require_safe
def takes(request: ChallengeRequest, challenge: Challenge) -> HttpResponse:
    everything = current_takes(challenge).select_related("line__script", "actor")
    state = next((state for state in Take.State if state == request.GET.get("state")), Take.State.PENDING)
    listed = everything.filter(state=state)
    counts = dict(everything.order_by().values_list("state").annotate(Count("pk")))
    take = _named(request, "take", everything) or listed.first()
    context = {
        "state": state.value,
        "states": [(each.value, each.label, counts.get(each, 0)) for each in Take.State],
        "page": page_of(request, listed),
        "lines": cast_lines(challenge).count(),
        "accepted": counts.get(Take.State.ACCEPTED, 0),
        "faultless": faultless_takes(challenge).count(),
        "most_errors": MOST_ERRORS,
        "last": _named(request, "last", everything),
        **(_details(challenge, take, listed) if take else {}),
    }
    return render(request, "authoring/takes/takes.html", context)


def _named(request: ChallengeRequest, parameter: str, takes: QuerySet[Take]) -> Take | None:
    number = request.GET.get(parameter, "")
    return takes.filter(pk=number).first() if number.isdecimal() and len(number) < 19 else None


def _details(challenge: Challenge, take: Take, listed: QuerySet[Take]) -> dict[str, Any]:
    line, job = take.line, transcript_job(take) if take.transcript is None else None
    later = Q(line__script__gt=line.script_id) | Q(line__script=line.script_id, line__number__gt=line.number)
    return {
        "take": take,
        "next": listed.filter(later).first() or listed.exclude(pk=take.pk).first(),
        "emotion": take.emotion and emotion_title(take.emotion),
        "hearing": next(iter(hearings(challenge, [take])), None),
        "scene": scene_of(challenge.protocol, line),
        "faults": [FAULTS[fault] for fault in take.faults],
        "job": job,
        "job_problems": [Problem.from_json(problem) for problem in job.problems] if job else [],
        "note_characters": NOTE_CHARACTERS,
    }


@authoring_view
@require_POST
def review(request: ChallengeRequest, challenge: Challenge) -> HttpResponse:
    form = ReviewForm(request.POST)
    with errors_as_messages(request):
        take = current_takes(challenge).filter(pk=form.cleaned_data["take"]).first() if form.is_valid() else None
        if take is None:
            raise InputError("That take has been replaced or withdrawn since you opened it. Nothing was changed.")
        review_take(take, form.cleaned_data["accept"], form.cleaned_data["note"], by=request.user)
        return redirect_back(request.POST.get("next", ""), "takes", challenge.slug)
    return redirect(f"{reverse('takes', args=[challenge.slug])}?take={form.cleaned_data.get('take', '')}")


@authoring_view
@require_POST
def accept_all(request: ChallengeRequest, challenge: Challenge) -> HttpResponse:
    count = accept_faultless(challenge, by=request.user)
    messages.success(request, _("Accepted the takes that passed every check: %(count)s.") % {"count": count})
    return redirect("takes", challenge.slug)


@authoring_view
@require_POST
def transcribe(request: ChallengeRequest, challenge: Challenge) -> HttpResponse:
    transcribe_again(challenge)
    return redirect("takes", challenge.slug)


@authoring_view
@require_safe
def take_audio(request: ChallengeRequest, challenge: Challenge, take_id: int) -> HttpResponse:
    return serve_audio(request, open_take(get_object_or_404(Take, actor__challenge=challenge, pk=take_id)))
