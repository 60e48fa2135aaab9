"""Sending takes to raters, and what they heard."""

from itertools import groupby

from django.http import HttpResponse
from django.shortcuts import redirect, render

from authoring.domain import emotion_checks
from authoring.drafting.wording import emotion_title
from authoring.views.guards import authoring_view
from authoring.views.take_sources import last_job_context
from challenge.accounts.access import ChallengeRequest
from challenge.models import Challenge
from challenge.ui.forms import errors_as_messages
from challenge.ui.pagination import page_of


@authoring_view
def emotion_check(request: ChallengeRequest, challenge: Challenge) -> HttpResponse:
    if request.method == "POST":
        with errors_as_messages(request):
            emotion_checks.start_emotion_check(challenge, by=request.user)
        return redirect("emotion-check", challenge.slug)
    hearings = sorted(emotion_checks.hearings(challenge), key=lambda each: each.take.emotion)
    groups = [(emotion_title(emotion), list(own)) for emotion, own in groupby(hearings, lambda each: each.take.emotion)]
    context = {
        "study": emotion_checks.listening_study(challenge),
        "unsent": len(emotion_checks.unsent_takes(challenge)),
        "emotions": [(title, len(own), sum(each.is_heard for each in own)) for title, own in groups],
        "missed": page_of(request, [(title, each) for title, own in groups for each in own if not each.is_heard]),
        **last_job_context(request, challenge, emotion_checks.KIND),
    }
    return render(request, "authoring/assemblies/emotion_check.html", context)
