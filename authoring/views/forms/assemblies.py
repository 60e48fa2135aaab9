"""The forms of assembling, and of the takes that come from elsewhere than the recording page."""

import re
from dataclasses import asdict
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from authoring.assembly.layouts import LONGEST_SILENCE, Timing
from authoring.models import Split
from challenge.protocol import Protocol
from challenge.ui.tags.text import language_title
from challenge.views.forms.uploads import PackageForm

MOST_VOICES = 20


def _seconds(label: Any) -> forms.FloatField:
    return forms.FloatField(label=label, min_value=0, max_value=LONGEST_SILENCE, required=False)


class AssembleForm(forms.Form):
    split = forms.ChoiceField(choices=Split)
    gap = _seconds(_("Between segments"))
    tail = _seconds(_("After the last segment"))
    pause = _seconds(_("In a pause of two lines"))
    lead = _seconds(_("Before the first segment"))

    def silences(self) -> list[forms.BoundField]:
        return [self[name] for name in asdict(Timing())]

    def timing(self) -> Timing:
        return Timing(
            **{name: value for name, value in self.cleaned_data.items() if name != "split" and value is not None}
        )


class StudioForm(PackageForm):
    consent = forms.CharField(
        label=_("What the actors agreed to"),
        required=False,
        max_length=5000,
        widget=forms.Textarea(attrs={"rows": 3}),
        help_text=_("Needed for actors whose consent is not on record here. It goes into the datasheet: name nobody."),
    )

    def example_paths(self) -> list[str]:
        protocol = self.access.challenge.protocol
        return ["<item>_<line>.wav", f"{protocol.languages[0]}/{protocol.tasks[0].key}/<item>_<line>.flac"]


class VoicesForm(forms.Form):
    url = forms.CharField(
        label=_("Address"),
        max_length=500,
        help_text=_("An OpenAI-compatible server, such as http://localhost:8000/v1."),
    )
    model = forms.CharField(label=_("Model"), max_length=100)
    key = forms.CharField(
        label=_("Key"),
        required=False,
        max_length=2000,
        widget=forms.PasswordInput(attrs={"autocomplete": "off"}),
        help_text=_("It is kept only until the lines are voiced."),
    )
    voices = forms.CharField(
        label=_("Voices"),
        max_length=500,
        help_text=_("The server's names for them, with commas between. A script with a second speaker needs two."),
    )
    language = forms.ChoiceField(label=_("Language"))
    split = forms.ChoiceField(label=_("Split"), choices=Split)

    def __init__(self, protocol: Protocol, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.fields["language"].choices = [(code, language_title(code)) for code in protocol.languages]  # type: ignore[attr-defined]

    def clean_voices(self) -> list[str]:
        voices = list(dict.fromkeys(filter(None, map(str.strip, re.split("[,，、]", self.cleaned_data["voices"])))))
        if not 0 < len(voices) <= MOST_VOICES:
            raise forms.ValidationError(_("Name from 1 to %(limit)s voices."), params={"limit": MOST_VOICES})
        return voices
