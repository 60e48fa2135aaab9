"""Carries the refusals of rules to the page."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.contrib import messages
from django.forms import BaseForm
from django.http import HttpRequest, QueryDict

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
