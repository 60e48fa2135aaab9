"""The actor's page, and the requests that it makes."""

from functools import wraps
from http import HTTPStatus
from typing import Any

from django.http import HttpResponse, JsonResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.crypto import salted_hmac
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from authoring.domain.actors import active_actors, consent_wording, record_consent
from authoring.domain.casting import lines_of
from authoring.domain.line_cards import LineCard, line_cards, wording_digest
from authoring.domain.take_checks import FAULTS, TAKE_SECONDS, check_audio
from authoring.domain.takes import AcceptedAlready, open_take, store_take
from authoring.drafting.wording import emotion_title
from authoring.models import Actor, Take
from authoring.views.forms.takes import AudioForm, ConsentForm, TakeForm
from challenge.accounts.access import ChallengeRequest, View, challenge_view
from challenge.common.problems import InputError
from challenge.models import Challenge, Role
from challenge.ui.audio_responses import serve_audio
from challenge.ui.forms import posted
from challenge.ui.tags.text import say


def actor_view(view: View) -> View:
    """Like `challenge_view`, but the view is given the actor in place of the challenge."""

    @challenge_view(Role.ACTOR)
    @wraps(view)
    def with_actor(request: ChallengeRequest, challenge: Challenge, **arguments: Any) -> HttpResponseBase:
        return view(request, get_object_or_404(active_actors(challenge), user=request.user), **arguments)

    return with_actor


@actor_view
@never_cache
def record(request: ChallengeRequest, actor: Actor) -> HttpResponse:
    if not actor.consented_at:
        form, wording = ConsentForm(posted(request)), consent_wording(actor)
        if form.is_valid():
            record_consent(actor, wording)
            return redirect("record", actor.challenge.slug)
        return render(request, "authoring/recording/consent.html", {"form": form, "wording": wording})
    context = {
        "actor": actor,
        "cards": [_card(actor, card) for card in line_cards(actor)],
        "owner": _owner_key(actor),
        "longest": TAKE_SECONDS,
    }
    return render(request, "authoring/recording/record.html", context)


def _owner_key(actor: Actor) -> str:
    """Names the browser's store of this actor's unsent takes."""
    return salted_hmac("authoring.owner", str(actor.pk), algorithm="sha256").hexdigest()[:16]


def _card(actor: Actor, card: LineCard) -> dict[str, Any]:
    line = card.line
    return {
        "line": line.pk,
        "wording": wording_digest(line),
        "text": line.text,
        "emotion": say(emotion_title(line.emotion)) if line.emotion else "",
        "scene": say(card.scene),
        "direction": say(card.direction),
        "turns": [turn and turn.pk for turn in card.turns],
        "take": card.take and _take(actor, card.take),
    }


def _take(actor: Actor, take: Take) -> dict[str, Any]:
    return {
        "state": take.state,
        "note": take.note,
        "faults": [say(FAULTS[fault]) for fault in take.faults],
        "url": reverse("record-audio", args=[actor.challenge.slug, take.pk]),
    }


def _refusal(error: InputError, **more: Any) -> JsonResponse:
    return JsonResponse({"refusal": say(error), **more}, status=HTTPStatus.BAD_REQUEST)


def _read(form: AudioForm) -> dict[str, Any]:
    if not form.is_valid():
        raise InputError("The take did not arrive whole. Record it again.")
    return form.cleaned_data


@actor_view
@require_POST
def check_microphone(request: ChallengeRequest, actor: Actor) -> HttpResponse:
    """Checks a recording as a take would be checked, and stores nothing."""
    try:
        sent = _read(AudioForm(request.POST, request.FILES))
        faults = check_audio(sent["audio"], sent["settings"]).faults
    except InputError as error:
        return _refusal(error)
    return JsonResponse({"take": {"faults": [say(FAULTS[fault]) for fault in faults]}})


@actor_view
@require_POST
def save_take(request: ChallengeRequest, actor: Actor) -> HttpResponse:
    if request.GET.get("owner") != _owner_key(actor):  # The take waits while someone else is signed in on this browser.
        return HttpResponse(status=HTTPStatus.CONFLICT)
    try:
        sent = _read(TakeForm(request.POST, request.FILES))
        line = lines_of(actor).filter(pk=sent["line"]).first()
        if line is None or wording_digest(line) != sent["wording"]:
            raise InputError("This line was changed or given to someone else. Reload the page to see your lines.")
        take = store_take(line, sent["audio"], source=Take.Source.BOOTH, settings=sent["settings"], actor=actor)
    except AcceptedAlready as error:  # The page must learn that the line is done.
        kept = actor.takes.filter(line=sent["line"]).first()
        return _refusal(error, take=kept and _take(actor, kept))
    except InputError as error:
        return _refusal(error)
    return JsonResponse({"take": _take(actor, take)})


@actor_view
@require_safe
def own_audio(request: ChallengeRequest, actor: Actor, take_id: int) -> HttpResponse:
    return serve_audio(request, open_take(get_object_or_404(actor.takes, pk=take_id)))
