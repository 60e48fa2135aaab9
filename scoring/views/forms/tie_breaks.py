from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from annotation.domain.questions import comparable_dimensions
from challenge.models import Challenge
from challenge.ui.tags.text import say


class TieForm(forms.Form):
    """Which teams, and what their raters are asked."""

    teams = forms.TypedMultipleChoiceField(coerce=int, widget=forms.MultipleHiddenInput)
    dimension = forms.ChoiceField(label=_("What raters compare"), required=False)

    def __init__(self, challenge: Challenge, data: Any) -> None:
        super().__init__(data)
        dimensions = reversed(comparable_dimensions(challenge.protocol))  # The reply as a whole comes first.
        self.fields["teams"].choices = list(challenge.teams.values_list("pk", "name"))  # type: ignore[attr-defined]
        self.fields["dimension"].choices = [(each.key, say(each.title)) for each in dimensions]  # type: ignore[attr-defined]


class PlanForm(forms.Form):
    raters = forms.IntegerField()
