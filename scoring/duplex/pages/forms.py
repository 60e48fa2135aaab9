from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from challenge.pages.edit_forms import EditForm
from scoring.duplex.options import ANCHOR_PRESETS


class AnchorsForm(EditForm, forms.Form):
    fastest = forms.FloatField(label=_("Delay that scores 100, in seconds"), required=False, min_value=0.001)
    baseline = forms.FloatField(label=_("The baseline's delay, in seconds"), required=False, min_value=0.001)
    reason = forms.CharField(label=_("Reason"), max_length=2000)

    def clean(self) -> dict[str, Any]:
        """A preset's button goes before what the two fields hold."""
        preset = ANCHOR_PRESETS.get(self.data.get("preset", ""))
        return self.cleaned_data | (preset._asdict() if preset else {})
