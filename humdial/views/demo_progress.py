"""What the demo's first start shows in place of every page, until its samples are whole."""

from collections.abc import Callable
from http import HTTPStatus

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.cache import add_never_cache_headers
from django.utils.crypto import constant_time_compare
from django_htmx.http import HttpResponseClientRefresh

from humdial.demo.progress import Step, progress

RETRY_SECONDS = 2


class DemoProgressMiddleware:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        is_entrance = constant_time_compare(request.get_full_path(), progress.entrance)
        if not progress.organizer_link:
            if request.path != reverse("set_language"):
                return _show_progress(request, is_entrance)
        elif request.headers.get("HX-Trigger") == "demo-progress":
            return HttpResponseClientRefresh()
        elif is_entrance:
            return redirect(progress.organizer_link)
        return self.get_response(request)


def _show_progress(request: HttpRequest, is_entrance: bool) -> HttpResponse:
    """Any path but the first page's is unavailable, so that a program does not take this page for its answer."""
    steps = list(Step)
    context = {"steps": steps, "done": steps.index(progress.step), "is_entrance": is_entrance}
    response = render(request, "humdial/demo_progress.html", context)
    add_never_cache_headers(response)
    if request.path != "/":
        response.status_code, response["Retry-After"] = HTTPStatus.SERVICE_UNAVAILABLE, RETRY_SECONDS
        response._has_been_logged = True  # type: ignore[attr-defined]  # It is no error, and must not fill the terminal.
    return response
