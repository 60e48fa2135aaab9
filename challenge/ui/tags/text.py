"""Shows stored words in the reader's language. Every template has these filters."""

from typing import Any

from django import template
from django.conf.locale import LANG_INFO
from django.utils.translation import get_language, gettext

from challenge.common.problems import InputError, Message, Problem
from challenge.protocol import Text

register = template.Library()


@register.filter
def say(value: Any) -> str:
    """A Message (or its JSON), a Problem, an InputError or a protocol's Text. Call it from Python too."""
    if isinstance(value, dict):
        value = Message.from_json(value) if "template" in value else Text(value)
    if isinstance(value, Message | Problem | InputError):
        return value.render(gettext)
    if isinstance(value, Text):
        return value.pick(get_language() or "en")
    return "" if value is None else str(value)


@register.filter
def place_of(problem: Problem) -> str:
    return problem.describe_place(gettext)


@register.filter
def language_title(code: str) -> str:
    """The name of one of a protocol's languages."""
    if code == "zh":
        return gettext("Chinese")
    name = LANG_INFO.get(code, {}).get("name")
    return gettext(str(name)) if name else code
