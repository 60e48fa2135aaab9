"""Forms about what a hand-in must come with, and about a team that leaves."""

from django import forms
from django.utils.translation import gettext_lazy as _

from challenge.domain.departures import REASON_CHARACTERS
from challenge.ui.edit_form import EditForm


class RequirementsForm(EditForm, forms.Form):
    description = forms.BooleanField(
        label=_("Require a system description"),
        required=False,
        help_text=_("A PDF, beside the package or in it. Releases give its SHA-256, and not the PDF itself."),
    )
    image_digest = forms.BooleanField(
        label=_("Require an image digest"),
        required=False,
        help_text=_("It names the container image that the team ran. Releases give it, and the image is not checked."),
    )


class DepartureForm(forms.Form):
    reason = forms.CharField(label=_("Reason"), max_length=REASON_CHARACTERS, widget=forms.Textarea({"rows": 3}))
