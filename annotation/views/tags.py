"""Figures as the panel's pages write them. One that is undefined shows as a dash."""

from django import template
from django.template.defaultfilters import floatformat

from annotation.domain.monitoring.check_results import Tally

NO_VALUE = "–"
MINUS = "\N{MINUS SIGN}"

register = template.Library()


@register.filter
def decimal(value: object, digits: int = 2) -> str:
    """Halves go up, as on the leaderboard."""
    return floatformat(value, f"{digits}u").replace("-", MINUS) if isinstance(value, int | float) else NO_VALUE


@register.filter
def signed(value: object, digits: int = 2) -> str:
    text = decimal(value, digits)
    return text if text.startswith((MINUS, NO_VALUE)) else f"+{text}"


@register.filter
def share(value: object) -> str:
    return f"{value:.0%}" if isinstance(value, int | float) else NO_VALUE


@register.filter
def tally(value: Tally) -> str:
    return f"{value.passed} / {value.total}" if value.total else NO_VALUE
