"""Forms about a challenge as a whole."""

from datetime import datetime
from typing import Any

from django import forms
from django.conf.locale import LANG_INFO
from django.core.files.uploadedfile import UploadedFile
from django.utils.translation import get_language
from django.utils.translation import gettext_lazy as _

from challenge.common.names import NAME_CHARACTERS
from challenge.common.text import decode_text, refuse_large_text
from challenge.domain.deadlines import ANYWHERE_ON_EARTH, MAX_ATTEMPTS, zone_names
from challenge.protocol import builtin_protocols, parse_protocol, read_protocol_source
from challenge.protocol.loader import write_languages
from challenge.ui.edit_form import EditForm
from challenge.ui.tags.text import language_title

OWN_FILE = "file"


def language_choices() -> list[tuple[str, str]]:
    others = sorted({code.split("-")[0] for code in LANG_INFO} - {"en", "zh"}, key=language_title)
    return [(code, language_title(code)) for code in ["en", "zh", *others]]


class CreateForm(forms.Form):
    name = forms.CharField(
        label=_("Name"), max_length=NAME_CHARACTERS, help_text=_("Teams and raters will see this name.")
    )
    protocol = forms.ChoiceField(
        label=_("Protocol"),
        choices=lambda: [(name, name) for name in [*builtin_protocols(), OWN_FILE]],
        initial="humdial-track1",
    )
    language = forms.ChoiceField(
        label=_("Language of a listening test"),
        choices=language_choices,
        required=False,
        initial=lambda: (get_language() or "").split("-")[0],
        help_text=_("What is spoken in the audio. It cannot change once audio is imported."),
    )
    file = forms.FileField(
        label=_("Protocol file (TOML)"),
        required=False,
        widget=forms.FileInput(attrs={"accept": ".toml"}),
        help_text=_("A file given here is used instead of the choice above."),
    )

    def clean(self) -> None:
        if self.cleaned_data.get("protocol") == OWN_FILE and not self.files.get("file"):
            self.add_error("file", _("Choose the protocol's file."))

    def protocol_text(self) -> tuple[str, str]:
        """The protocol's source, and its name for error messages."""
        file: UploadedFile[Any] | None = self.cleaned_data["file"]
        if file is None:
            name, language = self.cleaned_data["protocol"], self.cleaned_data["language"]
            source = read_protocol_source(name)
            if language and parse_protocol(source, check=False).is_listening_test:
                source = write_languages(source, [language])
            return source, name
        refuse_large_text(file.size or 0, str(file))
        return decode_text(file.read(), str(file)), str(file)


def zone_choices() -> list[tuple[str, Any]]:
    titles = {ANYWHERE_ON_EARTH: _("Anywhere on Earth (UTC−12)")}
    return [(name, titles.get(name, name.replace("_", " "))) for name in zone_names()]


class ClockField(forms.DateTimeField):
    """A date and time whose zone comes from another field, and not from the server."""

    widget = forms.DateTimeInput(attrs={"type": "datetime-local"}, format="%Y-%m-%dT%H:%M")

    def to_python(self, value: Any) -> datetime | None:
        try:
            return datetime.fromisoformat(value).replace(tzinfo=None) if value else None
        except ValueError:
            raise forms.ValidationError(self.error_messages["invalid"], code="invalid") from None


class SettingsForm(EditForm, forms.Form):
    name = forms.CharField(label=_("Name"), max_length=NAME_CHARACTERS)
    deadline = ClockField(label=_("Deadline"), required=False)
    deadline_zone = forms.ChoiceField(label=_("Time zone"), choices=zone_choices)
    max_attempts = forms.IntegerField(
        label=_("Attempts for each team"),
        min_value=1,
        max_value=MAX_ATTEMPTS,
        help_text=_("A package that is rejected, or the same as before, costs none. Nor does one that you import."),
    )
