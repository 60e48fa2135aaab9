"""Forms of a dev phase and of the shortlist."""

from typing import Any, cast

from django import forms
from django.http import QueryDict
from django.utils.translation import gettext_lazy as _

from challenge.domain.dev_phases import MOST_DAILY_UPLOADS, MOST_JUDGE_CALLS
from challenge.ui.edit_form import EditForm


class DevPhaseForm(EditForm, forms.Form):
    enabled = forms.BooleanField(label=_("This challenge is a dev phase"), required=False)
    daily_uploads = forms.IntegerField(
        label=_("Uploads a day for each team"),
        min_value=1,
        max_value=MOST_DAILY_UPLOADS,
        help_text=_("They replace attempts. A day begins at midnight in the deadline's time zone."),
    )
    judge_calls = forms.IntegerField(
        label=_("Judge calls for each team"),
        min_value=0,
        max_value=MOST_JUDGE_CALLS,
        required=False,
        help_text=_("For the whole phase. A reply that was judged before costs none. Leave it empty for no limit."),
    )


class ShowForm(forms.Form):
    submission = forms.IntegerField(required=False, min_value=1, max_value=2**31 - 1)


class CutForm(forms.Form):
    places = forms.IntegerField(label=_("Places"), min_value=1, max_value=10_000, required=False)
    by = forms.ChoiceField(label=_("Rank by"), required=False)

    def __init__(self, data: QueryDict, columns: list[tuple[str, str]], **options: Any) -> None:
        super().__init__(data, **options)
        cast(forms.ChoiceField, self.fields["by"]).choices = columns
