from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from scoring.models.releases import NOTE_CHARACTERS, Release


class FreezeForm(forms.Form):
    note = forms.CharField(
        label=_("Note"),
        help_text=_("What this release is, or why it corrects an earlier one. Whoever sees the release sees this."),
        required=False,
        max_length=NOTE_CHARACTERS,
        widget=forms.Textarea({"rows": 2}),
    )
    accept_unscored = forms.CharField(
        label=_("Why freeze before everything is scored?"),
        help_text=_("Your reason is kept with the release, and is shown wherever it is."),
        max_length=NOTE_CHARACTERS,
        widget=forms.Textarea({"rows": 2}),
    )

    def __init__(self, *args: Any, unscored: int, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if not unscored:
            del self.fields["accept_unscored"]


class AddendumForm(forms.Form):
    text = forms.CharField(
        label=_("Addendum"),
        help_text=_("It is shown below the note, with its date, and cannot be removed. The archive stays as it is."),
        max_length=NOTE_CHARACTERS,
        widget=forms.Textarea({"rows": 2}),
    )


class AudienceForm(forms.Form):
    audience = forms.ChoiceField(label=_("Who may see it"), choices=Release.Audience.choices, widget=forms.RadioSelect)
    offer_archive = forms.BooleanField(
        label=_("Let the public download the archive"),
        help_text=_("Anyone can then verify it. It holds the test set's texts and answers, and every team's replies."),
        required=False,
    )
    shows_audit = forms.BooleanField(
        label=_("Show the judge audit on its page"),
        help_text=_("Every conclusion on the official judge, and the leaderboard as people would have scored it."),
        required=False,
    )
