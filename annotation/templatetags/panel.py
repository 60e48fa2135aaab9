"""Figures as the panel's pages write them. One that is undefined shows as a dash."""

from django import template

from annotation.monitoring.checks import Tally

NO_VALUE = "–"
MINUS = "\N{MINUS SIGN}"

register = template.Library()


@register.filter
def decimal(value: object, digits: int = 2) -> str:
    return f"{value:z.{digits}f}".replace("-", MINUS) if isinstance(value, int | float) else NO_VALUE


@register.filter
def signed(value: object, digits: int = 2) -> str:
    return f"{value:+z.{digits}f}".replace("-", MINUS) if isinstance(value, int | float) else NO_VALUE


@register.filter
def share(value: object) -> str:
    return f"{value:.0%}" if isinstance(value, int | float) else NO_VALUE


@register.filter
def tally(value: Tally) -> str:
    return f"{value.passed} / {value.total}" if value.total else NO_VALUE
