"""Figures as the panel's pages write them, where one that is undefined is a dash, and what a team means to a study."""

from django import template
from django.template.defaultfilters import floatformat

from annotation.domain.monitoring.check_results import Tally
from annotation.domain.trials.plans import needed_teams
from annotation.models import Method, Study
from challenge.models import Team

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


@register.filter
def mushra_tests(team: Team) -> list[Study]:
    """Those that have no trial left while the team is out."""
    return [study for study in team.challenge.studies.filter(method=Method.MUSHRA) if team in needed_teams(study)]
