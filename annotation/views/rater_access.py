"""The access decorators of the raters' pages. They also switch to the rater's language."""

from functools import wraps
from typing import Any

from django.http import Http404
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404
from django.utils import translation
from django.utils.crypto import salted_hmac

from annotation.domain.blinding.cards import interface_language
from annotation.domain.rating.onboarding import studies_of
from annotation.models import Rater, Study
from challenge.accounts.access import ChallengeRequest, View, challenge_view
from challenge.models import Challenge, Role


def rater_view(view: View) -> View:
    """Like `challenge_view`, but the view is given the rater in place of the challenge."""

    @challenge_view(Role.RATER)
    @wraps(view)
    def with_rater(request: ChallengeRequest, challenge: Challenge, **arguments: Any) -> HttpResponseBase:
        return in_own_language(view, request, get_object_or_404(challenge.raters, user=request.user), **arguments)

    return with_rater


def quick_rater_view(view: View) -> View:
    """Like `rater_view`, for the requests that come with every clip. It trusts the rater that the shortcut found.

    The language is then left to the view, as audio has none.
    """
    checked = rater_view(view)

    @wraps(view)
    def with_rater(request: Any, slug: str, **arguments: Any) -> HttpResponseBase:
        if rater := getattr(request, "rater", None):
            return view(request, rater, **arguments)
        return checked(request, slug, **arguments)

    return with_rater


def in_own_language(view: View, request: ChallengeRequest, rater: Rater, **arguments: Any) -> HttpResponseBase:
    request.LANGUAGE_CODE = interface_language(rater.language)
    with translation.override(request.LANGUAGE_CODE):
        response = view(request, rater, **arguments)
    response["Content-Language"] = request.LANGUAGE_CODE
    return response


def owner_key(rater: Rater) -> str:
    """The key under which the browser stores this rater's unsent answers, so that raters can share a computer."""
    return salted_hmac("annotation.owner", f"{rater.pk}:{rater.user_id}", algorithm="sha256").hexdigest()[:16]


def requested_study(request: ChallengeRequest, rater: Rater) -> Study | None:
    """The study that `?study=` names, or else the rater's current one. None if they have none at all."""
    studies = studies_of(rater)
    if "study" not in request.GET:
        return studies[0] if studies else None
    for study in studies:
        if str(study.pk) == request.GET["study"]:
            return study
    raise Http404
