from collections.abc import Mapping, Sequence
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from challenge.protocol import Dimension
from challenge.ui.edit_form import EditForm
from challenge.ui.tags.text import say
from challenge.views.forms.challenges import ClockField
from scoring.domain.appeals.filing import MOST_APPEALS
from scoring.models.appeals import APPEAL_CHARACTERS


class WindowForm(EditForm, forms.Form):
    closes = ClockField(label=_("Appeals close"), required=False, help_text=_("Leave it empty to take no appeals."))
    most = forms.IntegerField(label=_("Appeals for each team"), min_value=1, max_value=MOST_APPEALS)


class AppealForm(forms.Form):
    item = forms.CharField(label=_("Item"), max_length=300, help_text=_("Its name in your feedback."))
    text = forms.CharField(
        label=_("What is wrong?"),
        max_length=APPEAL_CHARACTERS,
        widget=forms.Textarea({"rows": 5}),
        help_text=_("Only the organizers read this. The results list your appeal's outcome, without these words."),
    )


class DecisionForm(forms.Form):
    answer = forms.CharField(
        label=_("Answer to the team"),
        max_length=APPEAL_CHARACTERS,
        widget=forms.Textarea({"rows": 4}),
        help_text=_("Only this team reads it."),
    )

    def __init__(self, data: Any, dimensions: Sequence[Dimension], scores: Mapping[str, Any]) -> None:
        super().__init__(data, initial={f"score-{key}": score for key, score in scores.items()})
        self.dimensions = dimensions
        for dimension in dimensions:
            levels = {str(value): value for value in dimension.values}
            self.fields[f"score-{dimension.key}"] = forms.TypedChoiceField(
                label=say(dimension.title),
                required=False,
                choices=[("", "–"), *((text, text) for text in levels)],
                coerce=levels.get,
                empty_value=None,
            )

    @property
    def score_fields(self) -> list[forms.BoundField]:
        return [self[f"score-{dimension.key}"] for dimension in self.dimensions]

    @property
    def scores(self) -> dict[str, Any]:
        chosen = {dimension.key: self.cleaned_data[f"score-{dimension.key}"] for dimension in self.dimensions}
        return {key: score for key, score in chosen.items() if score is not None}
