from typing import Any

from django import forms
from django.http import QueryDict
from django.utils.translation import gettext_lazy as _

from challenge.protocol import Protocol
from challenge.ui.edit_form import EditForm
from challenge.ui.tags.text import say
from scoring.aggregators.duplex.options import ANCHOR_PRESETS
from scoring.domain.duplex.badges import label_levels, label_title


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


class OverrulingForm(EditForm, forms.Form):
    label = forms.ChoiceField(label=_("What the system did"), widget=forms.RadioSelect)
    reason = forms.CharField(label=_("Reason"), max_length=2000, widget=forms.Textarea({"rows": 2}))

    def __init__(self, protocol: Protocol, response_id: int, data: Any = None, label: str | None = None) -> None:
        super().__init__(data, auto_id=f"overrule-{response_id}-%s", initial={"label": label})
        levels = label_levels(protocol)
        self.fields["label"].choices = {key: say(label_title(key, levels)) for key in levels}  # type: ignore[attr-defined]
