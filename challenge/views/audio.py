"""Playback for organizers and auditors: at the submitted loudness, or with `?levelled` as raters hear it."""

from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_safe

from challenge.accounts.access import ChallengeRequest, challenge_view
from challenge.models import Challenge, Item, Response
from challenge.storage.renditions import Rendition, open_rendition
from challenge.ui.audio_responses import serve_audio


@require_safe
@challenge_view(shows_teams=False)
def item_audio(request: ChallengeRequest, challenge: Challenge, item_id: int, role: str) -> HttpResponse:
    return _play(request, get_object_or_404(Item, challenge=challenge, pk=item_id), role)


@require_safe
@challenge_view(shows_teams=False)
def response_audio(request: ChallengeRequest, challenge: Challenge, response_id: int, role: str) -> HttpResponse:
    return _play(request, get_object_or_404(Response, item__challenge=challenge, pk=response_id), role)


def _play(request: ChallengeRequest, owner: Item | Response, role: str) -> HttpResponse:
    if role not in owner.audio:
        raise Http404
    rendition = Rendition((owner.audio[role]["sha256"],), level="levelled" in request.GET)
    return serve_audio(request, open_rendition(rendition))
