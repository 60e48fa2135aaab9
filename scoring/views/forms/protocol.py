from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from challenge.models import Challenge
from challenge.ui.edit_form import EditForm


class ProtocolForm(EditForm, forms.Form):
    source = forms.CharField(
        label=_("Protocol (TOML)"),
        strip=False,
        widget=forms.Textarea(attrs={"class": "code", "rows": 28, "spellcheck": "false", "data-line-numbers": True}),
    )
    reason = forms.CharField(label=_("Reason, for the audit log"), max_length=1000, required=False)
    back = forms.CharField(required=False, widget=forms.HiddenInput)  # the page that proposed the change

    def clean_source(self) -> str:
        """Browsers send CRLF, which would make an untouched text look changed."""
        return str(self.cleaned_data["source"]).replace("\r\n", "\n")


def source_of(challenge: Challenge) -> dict[str, Any]:
    return {"source": challenge.protocol_source}
