"""Forms about teams and their submissions."""

from collections.abc import Sequence
from typing import Any, cast

from django import forms
from django.http import QueryDict
from django.utils.translation import gettext_lazy as _

from challenge.accounts.access import ChallengeRequest
from challenge.audio.channels import CHANNELS
from challenge.common.names import NAME_CHARACTERS
from challenge.models import Team
from challenge.ui.edit_form import EditForm
from challenge.views.forms.uploads import ImportForm, PackageForm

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


class TicksField(forms.MultipleChoiceField):
    def valid_value(self, value: str) -> bool:
        """A choice may have gone since the page was opened, which the form's own check explains better."""
        return True


class ShortlistForm(EditForm, ReasonForm):
    team = TicksField(label=_("Shortlist"), required=False)

    def __init__(self, data: QueryDict | None, teams: Sequence[Team], **options: Any) -> None:
        super().__init__(data, **options)
        cast(TicksField, self.fields["team"]).choices = [(team.pk, team.name) for team in teams]


class TeamForm(EditForm, ReasonForm):
    name = forms.CharField(label=_("Name"), max_length=NAME_CHARACTERS)
    status = forms.ChoiceField(
        label=_("Status"),
        choices=[choice for choice in Team.Status.choices if choice[0] not in Team.OUT],
        help_text=_(
            "Late and unranked teams are shown without a rank. "
            "A team that is not shortlisted gets no human ratings and no final."
        ),
    )
    other_names = forms.CharField(
        label=_("Other names"),
        widget=LinesField.widget,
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

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        if (status := self.initial.get("status")) in Team.OUT:
            cast(forms.ChoiceField, self.fields["status"]).choices = [(status, Team.Status(status).label)]


class ProvenanceForm(forms.Form):
    hardware = forms.CharField(
        label=_("Where it was run"),
        max_length=200,
        required=False,
        help_text=_("Such as “one A6000, in our lab”. This is published with the results."),
    )
    run_by = forms.CharField(
        label=_("Who ran it"),
        max_length=200,
        required=False,
        help_text=_("This goes into the archive of the results, which may be published."),
    )


class ProvenanceEditForm(EditForm, ProvenanceForm):
    pass


def channel_field() -> forms.ChoiceField:
    titles = {"left": _("Left"), "right": _("Right"), "mix": _("Mix all")}
    return forms.ChoiceField(
        label=_("Channel"),
        required=False,
        choices=[("", _("Automatic")), *((channel, titles.get(channel, channel)) for channel in CHANNELS)],
        help_text=_("For audio with several channels: the one that holds the system's voice."),
    )


class SubmissionImportForm(ImportForm, ProvenanceForm):
    package_kind = "submission"
    transcripts = forms.BooleanField(label=_("Trust the word-timed transcripts in the package"), required=False)
    channel = channel_field()


def description_field(*, required: bool) -> forms.FileField:
    return forms.FileField(
        label=_("System description (PDF)"), required=required, widget=forms.FileInput(attrs={"accept": ".pdf"})
    )


class DescriptionForm(forms.Form):
    description = description_field(required=True)


class HandInForm(PackageForm, ProvenanceForm):
    package_kind = "team_upload"
    description = description_field(required=False)
    image_digest = forms.CharField(
        label=_("Image digest"),
        max_length=500,
        required=False,
        help_text=_("Of your system's container image: “sha256:” and 64 digits. This is published with the results."),
    )
    channel = channel_field()

    def __init__(self, request: ChallengeRequest) -> None:
        super().__init__(request)
        self.fields["image_digest"].required = request.access.challenge.requires_image_digest
