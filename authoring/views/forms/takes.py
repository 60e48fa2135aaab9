from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from authoring.domain.take_checks import TAKE_BYTES
from challenge.common.storable import StorableDecoder

NOTE_CHARACTERS = 1000


class ConsentForm(forms.Form):
    agrees = forms.BooleanField(label=_("I have read this, and I agree"))


class AudioForm(forms.Form):
    """What the recording page sends."""

    audio = forms.FileField()
    settings = forms.JSONField(max_length=4000, required=False, decoder=StorableDecoder)

    def clean_audio(self) -> bytes:
        data: bytes = self.cleaned_data["audio"].read(TAKE_BYTES + 1)
        return data

    def clean_settings(self) -> dict[str, Any]:
        """The ids of a device could tell one browser from all others, and say nothing about the sound."""
        settings = self.cleaned_data["settings"] or {}
        if not isinstance(settings, dict):
            raise forms.ValidationError("")
        return {name: value for name, value in settings.items() if name not in ("deviceId", "groupId")}


class TakeForm(AudioForm):
    line = forms.IntegerField(min_value=1)
    wording = forms.CharField()


class ReviewForm(forms.Form):
    take = forms.IntegerField(min_value=1)
    accept = forms.BooleanField(required=False)
    note = forms.CharField(required=False, max_length=NOTE_CHARACTERS)
