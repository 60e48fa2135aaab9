"""Where a participant comes in, and where they get their code."""

from datetime import timedelta
from http import HTTPStatus

from django.conf import settings
from django.contrib.auth import login
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils import translation
from django.utils.encoding import iri_to_uri
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods

from annotation.domain.assignment.batches import expected_clips
from annotation.domain.blinding.cards import interface_language
from annotation.domain.crowds import arrivals
from annotation.domain.crowds.places import batch_size, languages_of
from annotation.domain.crowds.stages import check_in, ending_of
from annotation.domain.crowds.terms import LANGUAGE_PARAMETER
from annotation.domain.rating.onboarding import has_audio
from annotation.models import Crowd, Participant, Rater
from annotation.views.forms.crowds import NewcomerForm
from challenge.common.problems import InputError
from challenge.ui.forms import posted

BROWSER_COOKIE = "crowd_browser"
BROWSER_COOKIE_AGE = timedelta(days=90)


@require_http_methods(["GET", "HEAD", "POST"])
@never_cache
def join(request: HttpRequest, token: str) -> HttpResponse:
    """Only the button makes a participant, so a chat program's preview of the link takes no place."""
    crowd = Crowd.objects.select_related("study__challenge").filter(token=token).first()
    if crowd is None:
        unknown = InputError("This link is not known here. Check that you copied all of it.")
        return _refuse(request, unknown, HTTPStatus.NOT_FOUND)
    # The key is given before they start, so that they can get in even if the answer to the button is lost.
    browser_key = request.COOKIES.get(BROWSER_COOKIE) or arrivals.new_browser_key()
    languages = languages_of(crowd)
    language = languages[0] if len(languages) == 1 else request.GET.get(LANGUAGE_PARAMETER, "")
    known = {
        "language": language if language in languages else "",
        "platform_id": arrivals.clean_id(request.GET.get(crowd.id_parameter, "")),
        "platform_study": arrivals.clean_id(request.GET.get(crowd.study_parameter, "")),
        "platform_session": arrivals.clean_id(request.GET.get(crowd.session_parameter, "")),
    }
    if known["language"]:
        request.LANGUAGE_CODE = interface_language(language)
    with translation.override(request.LANGUAGE_CODE):
        response = _welcome(request, crowd, browser_key, NewcomerForm(posted(request), known, languages))
    response["Content-Language"] = request.LANGUAGE_CODE
    response["X-Robots-Tag"] = "noindex"
    response.set_cookie(
        BROWSER_COOKIE,
        browser_key,
        max_age=BROWSER_COOKIE_AGE,
        path=reverse("crowd-join", args=[token]).removesuffix(f"{token}/"),  # It outlasts a replaced link.
        secure=settings.SESSION_COOKIE_SECURE,
        httponly=True,
        samesite="Lax",
    )
    return response


def _welcome(request: HttpRequest, crowd: Crowd, browser_key: str, form: NewcomerForm) -> HttpResponse:
    try:
        returning = arrivals.find_returning(crowd, browser_key, form["platform_id"].value() or "")
        if returning and (request.method == "POST" or request.user == returning.rater.user):
            return _sign_in(request, crowd, returning)
        if form.is_valid():
            newcomer = arrivals.Newcomer(browser_key=browser_key, **form.cleaned_data)
            return _sign_in(request, crowd, arrivals.admit(crowd, newcomer))
        if not returning:
            arrivals.refuse_if_closed(crowd)
    except arrivals.TooManyArrivals as error:
        response = _refuse(request, error, HTTPStatus.TOO_MANY_REQUESTS)
        response["Retry-After"] = int(arrivals.RATE_WINDOW.total_seconds())
        return response
    except InputError as error:
        return _refuse(request, error, HTTPStatus.FORBIDDEN)
    batch = max((batch_size(crowd, code) for code in form.languages), default=crowd.batch_clips)
    context = {
        "challenge": crowd.study.challenge,
        "crowd": crowd,
        "form": form,
        "returning": returning,
        "clips": expected_clips(Participant(crowd=crowd, batch_clips=batch)),
        "has_audio": has_audio(crowd.study),
    }
    return render(request, "annotation/crowds/welcome.html", context)


def _sign_in(request: HttpRequest, crowd: Crowd, participant: Participant) -> HttpResponse:
    if request.user != participant.rater.user:  # Signing in anew would void the CSRF token of their other tabs.
        login(request, participant.rater.user)
    return redirect("rate", crowd.study.challenge.slug)


def _refuse(request: HttpRequest, error: InputError, status: int) -> HttpResponse:
    return render(request, "annotation/crowds/refused.html", {"reason": error}, status=status)


def ending_page(request: HttpRequest, rater: Rater) -> HttpResponse | None:
    """None while the participant is at work."""
    ending = ending_of(check_in(rater))
    if ending is None:
        return None
    response = render(request, "annotation/crowds/ending.html", {"rater": rater, "ending": ending})
    if ending.url:
        # This page can follow a form, and then the content security policy would block a real redirect to another site.
        response["Refresh"] = f"0; url={iri_to_uri(ending.url)}"
    return response
