"""What views share in handling a form: binding it, showing a rule's refusal, and going back afterwards."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.contrib import messages
from django.forms import BaseForm
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect
from django.utils.http import url_has_allowed_host_and_scheme

from challenge.common.problems import InputError
from challenge.ui.tags.text import say


def posted(request: HttpRequest) -> QueryDict | None:
    """A form's data. Unlike `request.POST or None`, it binds a form that was sent empty."""
    return request.POST if request.method == "POST" else None


@contextmanager
def errors_on(form: BaseForm, field: str | None = None) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        for problem in error.problems:
            form.add_error(field, say(problem))


@contextmanager
def errors_as_messages(request: HttpRequest) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        messages.error(request, say(error))


def redirect_back(wanted: str, url_name: str, *arguments: object) -> HttpResponse:
    """Redirects to the path that a form asks for if it is on this site, and otherwise to the named route."""
    if wanted.startswith("/") and url_has_allowed_host_and_scheme(wanted, allowed_hosts=None):
        return redirect(wanted)
    return redirect(url_name, *arguments)
