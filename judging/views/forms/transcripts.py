from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from challenge.ui.edit_form import EditForm
from judging.models import TranscriberChoice
from judging.speech.transcribers import DEFAULT_MODEL


class TranscriberForm(EditForm, forms.Form):
    model = forms.CharField(
        label=_("Model"),
        max_length=200,
        help_text=_(
            "Without a server: a Whisper model on Hugging Face, or a folder on the workers' machines. "
            "With one: the name that the server knows its model by."
        ),
    )
    url = forms.CharField(
        label=_("Address of a transcription server"),
        max_length=500,
        required=False,
        help_text=_("Any OpenAI-compatible one, such as http://gpu:8000/v1. Leave it empty to run Whisper locally."),
    )
    key = forms.CharField(
        label=_("Key"),
        max_length=500,
        required=False,
        widget=forms.PasswordInput(attrs={"autocomplete": "new-password"}),
        help_text=_("Never shown again. If you leave it empty and keep the address, the stored key stays."),
    )

    @staticmethod
    def stored_values(choice: TranscriberChoice | None) -> dict[str, Any]:
        return {"model": choice.model, "url": choice.url} if choice else {"model": DEFAULT_MODEL, "url": ""}
