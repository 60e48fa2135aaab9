"""Forms about teams and their submissions."""

from django import forms
from django.utils.translation import gettext_lazy as _

from challenge.models import Team
from challenge.names import NAME_CHARACTERS
from challenge.uploads.forms import ImportForm

MOST_TEAMS_AT_ONCE = 500


class LinesField(forms.CharField):
    """Names, one on each line."""

    widget = forms.Textarea(attrs={"rows": 3})

    def clean(self, value: str) -> list[str]:
        return [line for line in super().clean(value).splitlines() if line.strip()]


class AddTeamsForm(forms.Form):
    names = LinesField(
        label=_("Team names"), help_text=_("One on each line. You can paste a column from a spreadsheet.")
    )

    def clean_names(self) -> list[str]:
        names: list[str] = self.cleaned_data["names"]
        if len(names) > MOST_TEAMS_AT_ONCE:
            raise forms.ValidationError(
                _("Add at most %(limit)s teams at a time."), params={"limit": MOST_TEAMS_AT_ONCE}
            )
        return names


class ReasonForm(forms.Form):
    reason = forms.CharField(label=_("Reason, for the audit log"), max_length=1000, required=False)


class TeamForm(ReasonForm):
    name = forms.CharField(label=_("Name"), max_length=NAME_CHARACTERS)
    status = forms.ChoiceField(
        label=_("Status"),
        choices=Team.Status.choices,
        help_text=_(
            "Late and unranked teams are shown without a rank. "
            "A team that is not shortlisted gets no human ratings and no final."
        ),
    )
    other_names = LinesField(
        label=_("Other names"),
        required=False,
        help_text=_(
            "Of its system or its lab, one on each line. "
            "Like the team's name, they are masked in the text that raters see."
        ),
    )
    architecture_level = forms.ChoiceField(
        label=_("Architecture level"),
        required=False,
        choices=[("", _("Not declared")), *Team.architecture_level.field.flatchoices],
    )

    field_order = ["name", "status", "other_names", "architecture_level", "reason"]


class ProvenanceForm(forms.Form):
    hardware = forms.CharField(
        label=_("Where it was run"), max_length=200, required=False, help_text=_("Such as “one A6000, in our lab”.")
    )
    run_by = forms.CharField(label=_("Who ran it"), max_length=200, required=False)


class SubmissionImportForm(ImportForm, ProvenanceForm):
    package_kind = "submission"
    transcripts = forms.BooleanField(label=_("Trust the word-timed transcripts in the package"), required=False)


def description_field(*, required: bool) -> forms.FileField:
    return forms.FileField(
        label=_("System description (PDF)"), required=required, widget=forms.FileInput(attrs={"accept": ".pdf"})
    )


class DescriptionForm(forms.Form):
    description = description_field(required=True)
