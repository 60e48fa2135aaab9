"""The newcomer's form, and the terms of a shared link."""

from copy import copy
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from annotation.domain.crowds.arrivals import clean_id
from annotation.domain.crowds.terms import TERMS, TITLES
from annotation.models import Crowd
from challenge.ui.edit_form import EditForm
from challenge.ui.tags.text import language_title


class NewcomerForm(forms.Form):
    """What the link says already is carried along unseen, and the rest is asked."""

    platform_id = forms.CharField(
        label=_("Your participant id"),
        max_length=100,
        help_text=_("As on the platform that sent you here. You are paid under this id."),
    )
    language = forms.ChoiceField(label=_("Language you rate"), widget=forms.RadioSelect)
    platform_study = forms.CharField(required=False, widget=forms.HiddenInput)
    platform_session = forms.CharField(required=False, widget=forms.HiddenInput)

    def __init__(self, data: Any, known: dict[str, str], languages: list[str]) -> None:
        super().__init__(data, initial=known)
        self.languages = languages
        self.fields["language"].choices = [(code, language_title(code)) for code in languages]  # type: ignore[attr-defined]
        for name in ("platform_id", "language"):
            if known[name]:
                self.fields[name].widget = forms.HiddenInput()

    def clean_platform_id(self) -> str:
        if cleaned := clean_id(self.cleaned_data["platform_id"]):
            return cleaned
        raise forms.ValidationError(_("That is not a participant's id. Copy it from the platform that sent you here."))


class TermsForm(EditForm, forms.ModelForm):
    class Meta:
        model = Crowd
        fields = TERMS
        labels = {name: _(title.template) for name, title in TITLES.items()}
        help_texts = {
            "max_people": _("Those who are screened out, fail checks or leave make room for others."),
            "idle_minutes": _("With no sign of the participant."),
            "batch_clips": _("In a side-by-side test, trials."),
            "qualifying_clips": _("Traps and gold clips, before the batch."),
            "batch_checks": _("They come on top of its clips."),
            "allowed_misses": _("In the qualifying set, and again in the batch."),
            "reward": _("An abandoned batch earns its share."),
            "screened_out_reward": _("Leave it at 0 if the platform pays this itself."),
        }

    def __init__(self, crowd: Crowd, data: Any = None) -> None:
        # Validation writes into the instance, which must not be the one that the page describes.
        super().__init__(data, instance=copy(crowd))
