"""Finding the rater behind a request, and speaking their language."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.http import Http404
from django.http.response import HttpResponseBase
from django.utils import translation
from django.utils.crypto import salted_hmac

from annotation.domain.blinding.cards import interface_language
from annotation.domain.prepared import Param, Prepared
from annotation.domain.rating.onboarding import studies_of
from annotation.models import Rater, Study
from challenge.accounts.access import ChallengeRequest, View, challenge_view
from challenge.models import Challenge, Role

_rater = Prepared[Rater](lambda: Rater.objects.filter(challenge=Param("challenge"), user=Param("user")))


def rater_view(view: Callable[..., HttpResponseBase]) -> View:
    """Like `challenge_view`, but the view is given the rater in place of the challenge."""

    @challenge_view(Role.RATER)
    @wraps(view)
    def with_rater(request: ChallengeRequest, challenge: Challenge, **arguments: Any) -> HttpResponseBase:
        rater = _rater.first(challenge=challenge, user=request.user.pk)
        if rater is None:
            raise Http404
        rater.challenge = challenge
        request.LANGUAGE_CODE = interface_language(rater.language)
        with translation.override(request.LANGUAGE_CODE):
            response = view(request, rater, **arguments)
        response["Content-Language"] = request.LANGUAGE_CODE
        return response

    return with_rater


def owner_key(rater: Rater) -> str:
    """Names what the browser keeps for this rater, apart from anyone else's on the same computer."""
    return salted_hmac("annotation.owner", f"{rater.pk}:{rater.user_id}", algorithm="sha256").hexdigest()[:16]


def requested_study(request: ChallengeRequest, rater: Rater) -> Study | None:
    """The one that `?study=` names, or else the rater's current one. None if they have none at all."""
    studies = studies_of(rater)
    if "study" not in request.GET:
        return studies[0] if studies else None
    for study in studies:
        if str(study.pk) == request.GET["study"]:
            return study
    raise Http404
