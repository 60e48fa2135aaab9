"""The requests of the rating page's script. Each answer lists the rater's next clips, so a save is one request."""

import logging
from collections.abc import Callable
from functools import lru_cache, partial, wraps
from typing import Annotated, Any

from django.http import Http404, HttpResponse, HttpResponseForbidden, JsonResponse
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from annotation.domain.blinding.audio_jobs import request_sound
from annotation.domain.blinding.cards import REFERENCE, REPLY, present, present_clip, side_part, team_names
from annotation.domain.blinding.sounds import Sound, open_sound
from annotation.domain.crowds.stages import follow_desk
from annotation.domain.rating import desk
from annotation.domain.rating.lookups import find_assignment
from annotation.domain.rating.onboarding import next_step
from annotation.models import Assignment, ProblemReport, Rater, Study
from annotation.views.rater_access import in_own_language, owner_key, quick_rater_view, requested_study
from challenge.accounts.access import ChallengeRequest, View
from challenge.common.problems import InputError
from challenge.storage.files import DamagedFile
from challenge.ui.audio_proxy import serve_by_proxy
from challenge.ui.audio_responses import serve_audio
from challenge.ui.tags.text import say

logger = logging.getLogger(__name__)

Json = dict[str, Any]
Seconds = Annotated[float, Field(ge=0, le=10**9)]


class RatingBody(BaseModel):
    model_config = ConfigDict(strict=True, allow_inf_nan=False)

    scores: dict[str, int | float | str | list[int]]
    revision: int = Field(1, ge=1, le=10_000)
    listened_seconds: Seconds | None = None
    spent_seconds: Seconds | None = None
    waited_seconds: Seconds = 0
    heard_seconds: list[Seconds] = []


class ProblemBody(BaseModel):
    problem: ProblemReport.Problem
    note: str = Field("", max_length=2000)
    spent_seconds: Seconds | None = None


def json_view(view: Callable[..., Json]) -> View:
    """Answers in JSON, refusals included. The page drops a refused rating, and sends it again after other errors."""

    def answer(request: ChallengeRequest, rater: Rater, **arguments: Any) -> HttpResponse:
        # Someone else has signed in on this browser. A refusal would make the page drop its rater's answer.
        if "X-Rater" in request.headers and request.headers["X-Rater"] != owner_key(rater):
            return HttpResponseForbidden()
        try:
            return JsonResponse(view(request, rater, **arguments), json_dumps_params={"ensure_ascii": False})
        except desk.TooSoon as error:
            return _refuse(error, 429, retry_after=error.retry_after)
        except InputError as error:
            return _refuse(error, 400)
        except ValidationError:
            return _refuse(InputError("The answer could not be read. Reload the page."), 400)
        except Http404:
            return _refuse(InputError("This clip is no longer yours to rate."), 404)

    return require_POST(quick_rater_view(wraps(view)(partial(in_own_language, answer))))


@json_view
def clips(request: ChallengeRequest, rater: Rater) -> Json:
    study = requested_study(request, rater)
    if study is None or next_step(study, rater):
        return _redirect(rater, study)
    state = _state(study, rater, desk.open_desk(study, rater))
    last = desk.last_rated(study, rater)
    if last is None or "redirect" in state or state["status"] in (desk.Status.CLOSED, desk.Status.EXCLUDED):
        return state | {"previous": None}
    card = _card(study, last, team_names(study.challenge_id))
    return state | {"previous": {"clip": card, "scores": desk.scores_of(last), "revision": last.revision}}


@json_view
def rating(request: ChallengeRequest, rater: Rater, token: str) -> Json:
    assignment = _own_assignment(rater, token)
    submitted = desk.Submitted(**dict(RatingBody.model_validate_json(request.body)))
    return _state(assignment.study, rater, desk.submit_rating(assignment, submitted), assignment)


@json_view
def problem(request: ChallengeRequest, rater: Rater, token: str) -> Json:
    assignment = _own_assignment(rater, token)
    body = ProblemBody.model_validate_json(request.body)
    note = body.note.replace("\0", "").strip()
    return _state(assignment.study, rater, desk.report_problem(assignment, body.problem, note, body.spent_seconds))


@require_safe
@quick_rater_view
def sound(request: ChallengeRequest, rater: Rater, token: str, part: str) -> HttpResponse:
    assignment = find_assignment(rater, token, only_card=True)
    if assignment is None or (wanted := present(assignment, names=()).sound_of(part)) is None:
        raise Http404
    try:
        if not request_sound(assignment.study, assignment.clip, wanted):
            return HttpResponse(status=202, headers={"Retry-After": "2", "Cache-Control": "no-store"})
        by_proxy = None if wanted.beside else serve_by_proxy(request, wanted.rendition)  # A trial's is not stored.
        return by_proxy or serve_audio(request, open_sound(wanted))
    except DamagedFile as error:
        # The file's name stays on the server, as it would tell which clips share their audio.
        logger.warning("Clip %s cannot be played: %s", assignment.clip_id, error)
        raise Http404 from None


def _own_assignment(rater: Rater, token: str) -> Assignment:
    assignment = find_assignment(rater, token)
    if assignment is None:
        raise Http404
    return assignment


def _refuse(error: InputError, status: int, **more: float) -> JsonResponse:
    return JsonResponse({"refusal": {"message": say(error), **more}}, status=status)


def _redirect(rater: Rater, study: Study | None) -> Json:
    return {"redirect": reverse("rate", args=[rater.challenge.slug]) + (f"?study={study.pk}" if study else "")}


def _state(study: Study, rater: Rater, at_desk: desk.Desk, rated: Assignment | None = None) -> Json:
    if rater.crowd_id:
        if (going_on := follow_desk(study, rater, at_desk, rated)) is None:
            return _redirect(rater, study)
        at_desk = going_on
    names = team_names(study.challenge_id)
    return {
        "study": study.pk,
        "status": at_desk.status,
        "progress": {"done": at_desk.done, "total": at_desk.total},
        "clips": [_card(study, each, names) for each in at_desk.in_hand],
    }


@lru_cache(maxsize=64)
def _clips_address(slug: str) -> str:
    """All of a card's addresses are built from this one, since `reverse` is slow."""
    return reverse("rate-clips", args=[slug])


def _card(study: Study, assignment: Assignment, names: list[str]) -> Json:
    token, card = assignment.token, present_clip(study, assignment.clip, names, assignment.order)
    address = f"{_clips_address(study.challenge.slug)}{token}/"

    def playable(sound: Sound | None, part: str) -> Json | None:
        if sound is None:
            return None
        # Rounded, as an exact length would give away the sample rate that the team used.
        return {"url": f"{address}audio/{part}/", "seconds": round(sound.seconds, 2)}

    sides = [
        {"text": side.text, "sound": playable(side.sound, side_part(place)), "hearing_seconds": side.hearing_seconds}
        for place, side in enumerate(card.sides)
    ]
    return {
        "id": token,
        "dimensions": card.dimensions,
        "turns": [
            {"speaker": turn.speaker, "text": turn.text, "note": turn.note, "sound": playable(turn.sound, str(index))}
            for index, turn in enumerate(card.turns)
        ],
        "text": card.reply_text,
        "sound": playable(card.reply_sound, REPLY),
        **({"sides": sides, "reference": playable(card.reference, REFERENCE)} if sides else {}),
        "practice": card.practice and {"expected": card.practice.expected, "note": card.practice.note},
        "rating_url": f"{address}rating/",
        "problem_url": f"{address}problem/",
    }
