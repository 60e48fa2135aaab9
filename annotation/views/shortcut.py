"""A short way to the views that a rater needs for every clip: the save, and the audio.

The usual middleware takes longer than those views do. The shortcut only ever admits. Whatever it cannot admit, and
whatever its view refuses, goes the usual way, which chooses the refusal.
"""

import re
from collections.abc import Callable
from functools import cache
from typing import Any

from django.conf import settings
from django.http import Http404, HttpRequest
from django.http.response import HttpResponseBase
from django.urls import resolve
from django.views.decorators.csrf import csrf_protect

from annotation.domain.rating.lookups import find_signed_in_rater
from challenge.accounts.access import SAFE_METHODS

CLIP_PATH = re.compile(r"/c/[-\w]+/rate/clips/[-\w]+/")
Handler = Callable[[HttpRequest], HttpResponseBase]
_protected = cache(csrf_protect)


def rater_shortcut(usual_way: Handler) -> Handler:
    def answer(request: HttpRequest) -> HttpResponseBase:
        response = _answer_rater(request) if CLIP_PATH.match(request.path_info) else None
        return usual_way(request) if response is None else response

    return answer


def _answer_rater(request: Any) -> HttpResponseBase | None:
    request.get_host()  # This refuses a host that is not allowed.
    try:
        route = resolve(request.path_info, "annotation.urls")
        request.rater = find_signed_in_rater(route.kwargs["slug"], request.COOKIES.get(settings.SESSION_COOKIE_NAME))
        if request.rater is None:
            return None
        view = route.func if request.method in SAFE_METHODS else _protected(route.func)
        response: HttpResponseBase = view(request, **route.kwargs)
    except Http404:
        return None
    response["Vary"] = "Cookie"
    return None if response.status_code == 403 else response
