from typing import Any

from django import forms

from annotation.domain.questions import comparable_dimensions
from challenge.models import Challenge
from challenge.ui.tags.text import say
from scoring.domain.comparisons.tie_breaks import QUESTION


class TieForm(forms.Form):
    """Which teams, and what their raters are asked."""

    teams = forms.TypedMultipleChoiceField(coerce=int)
    dimension = forms.ChoiceField(required=False)

    def __init__(self, challenge: Challenge, data: Any) -> None:
        super().__init__(data)
        dimensions = sorted(comparable_dimensions(challenge.protocol), key=lambda each: each.key != QUESTION)
        self.fields["teams"].choices = list(challenge.teams.values_list("pk", "name"))  # type: ignore[attr-defined]
        self.fields["dimension"].choices = [(each.key, say(each.title)) for each in dimensions]  # type: ignore[attr-defined]


class PlanForm(forms.Form):
    raters = forms.IntegerField()
