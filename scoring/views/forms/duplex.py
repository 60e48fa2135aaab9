from typing import Any

from django import forms
from django.http import QueryDict
from django.utils.translation import gettext_lazy as _

from challenge.ui.edit_form import EditForm
from scoring.aggregators.duplex.options import ANCHOR_PRESETS


class AnchorsForm(EditForm, forms.Form):
    fastest = forms.FloatField(label=_("Delay that scores 100, in seconds"), required=False, min_value=0.001)
    baseline = forms.FloatField(label=_("The baseline's delay, in seconds"), required=False, min_value=0.001)
    reason = forms.CharField(label=_("Reason"), max_length=2000)

    def __init__(self, data: QueryDict | None, initial: dict[str, Any]) -> None:
        """A preset's button fills in the two delays, and needs no reason."""
        preset = ANCHOR_PRESETS.get(data.get("preset", "")) if data else None
        if data and preset:
            data = data.copy()
            data.update({name: str(seconds) for name, seconds in preset._asdict().items()})
        super().__init__(data, initial=initial)
        self.fields["reason"].required = not preset
