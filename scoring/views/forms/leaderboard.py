from typing import Any

from django import forms
from django.http import QueryDict
from django.utils.translation import gettext_lazy as _

from challenge.ui.tags.text import say
from scoring.aggregators.results import Column


class WeightsForm(forms.Form):
    prefix = "weight"

    def __init__(self, columns: list[Column], query: QueryDict) -> None:
        super().__init__(query if any(key.startswith(self.prefix) for key in query) else None)
        for column in columns:
            title = say(column.title)
            self.fields[column.key] = forms.FloatField(label=title, initial=column.weight, min_value=0, max_value=1000)

    def clean(self) -> dict[str, Any]:
        if not self.errors and not any(self.cleaned_data.values()):
            raise forms.ValidationError(_("At least one weight must be above 0."))
        return self.cleaned_data


class GapForm(forms.Form):
    gap = forms.FloatField(label=_("Gap between two finals"), min_value=0.001, max_value=1000)


class RulingForm(forms.Form):
    wrong = forms.BooleanField(required=False, widget=forms.HiddenInput)
    reason = forms.CharField(label=_("Reason"), max_length=500, help_text=_("It goes into the audit log."))
