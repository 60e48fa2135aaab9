from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from challenge.accounts.links import MAX_DAYS
from challenge.common.names import NAME_CHARACTERS
from challenge.common.problems import InputError
from challenge.domain.announcements import BODY_CHARACTERS, SUBJECT_CHARACTERS
from challenge.domain.events.joining import events_organized_by
from challenge.domain.events.registrations import LINK_DAYS, Person
from challenge.domain.events.settings import TEXT_CHARACTERS, tracks_of
from challenge.domain.events.team_lists import read_members
from challenge.models import Challenge, Event, User
from challenge.ui.edit_form import EditForm
from challenge.ui.tags.text import say

TRACK_HELP = _("Teams sign up for a track. Give its dev phase and its test phase the same one.")


def long_text(label: Any, rows: int, limit: int = TEXT_CHARACTERS, **options: Any) -> forms.CharField:
    return forms.CharField(label=label, max_length=limit, widget=forms.Textarea({"rows": rows}), **options)


class NewEventForm(forms.Form):
    name = forms.CharField(label=_("Name of the event"), max_length=NAME_CHARACTERS)
    track = forms.CharField(label=_("Track"), max_length=NAME_CHARACTERS, help_text=TRACK_HELP)


class JoinForm(forms.Form):
    event = forms.ModelChoiceField(Event.objects.none(), label=_("Event"), empty_label=None)
    as_track = forms.CharField(label=_("Track to join as"), max_length=NAME_CHARACTERS, help_text=TRACK_HELP)

    def __init__(self, *args: Any, user: User, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.events = self.fields["event"].queryset = events_organized_by(user)  # type: ignore[attr-defined]


class EventForm(EditForm, forms.Form):
    name = forms.CharField(label=_("Name"), max_length=NAME_CHARACTERS)
    description = long_text(_("Description"), 5, required=False)
    rules = long_text(_("Rules"), 8, required=False, help_text=_("Each registration keeps the wording it accepted."))
    is_public = forms.BooleanField(
        label=_("Show the public page"),
        required=False,
        help_text=_("Anyone can then see the description, the rules, and each challenge's name and deadline."),
    )
    registration_open = forms.BooleanField(label=_("Teams can sign up"), required=False)


class TeamOfEventForm(forms.Form):
    name = forms.CharField(label=_("Team name"), max_length=NAME_CHARACTERS)
    affiliation = forms.CharField(label=_("Affiliation"), max_length=NAME_CHARACTERS)
    tracks = forms.MultipleChoiceField(label=_("Tracks"), widget=forms.CheckboxSelectMultiple)

    def __init__(self, *args: Any, event: Event, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        tracks = list(tracks_of(event))
        self.fields["tracks"].choices = [(track, track) for track in tracks]  # type: ignore[attr-defined]
        self.fields["tracks"].initial = tracks if len(tracks) == 1 else []


class EntrantForm(EditForm, TeamOfEventForm):
    affiliation = forms.CharField(label=_("Affiliation"), max_length=NAME_CHARACTERS, required=False)


class SignUpForm(TeamOfEventForm):
    members = long_text(
        _("Members"), 4, help_text=_("One to a line, with an email address, such as: Li Wei, li.wei@example.org")
    )
    accept_rules = forms.BooleanField(label=_("We accept the rules"))

    def clean_members(self) -> list[Person]:
        try:
            return read_members(self.cleaned_data["members"])
        except InputError as error:
            raise forms.ValidationError(say(error)) from None


class TeamListForm(forms.Form):
    file = forms.FileField(
        label=_("List of teams"),
        help_text=_("CSV or XLSX, with a row for each member: team, member, email, affiliation, tracks."),
    )


class ApprovalForm(forms.Form):
    registration = forms.TypedMultipleChoiceField(coerce=int)
    days = forms.IntegerField(label=_("Days the link lasts"), min_value=1, max_value=MAX_DAYS, initial=LINK_DAYS)

    def __init__(self, *args: Any, event: Event, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["registration"].choices = event.registrations.values_list("pk", "pk")  # type: ignore[attr-defined]


class DeclineForm(forms.Form):
    reason = long_text(
        _("Reason"), 3, 1000, required=False, help_text=_("With a reason and a mail server, the members are told.")
    )


class AnnouncementForm(forms.Form):
    to = forms.ChoiceField(label=_("To"))
    subject = forms.CharField(label=_("Subject"), max_length=SUBJECT_CHARACTERS)
    body = long_text(_("Text"), 5, BODY_CHARACTERS, required=False)

    def __init__(self, *args: Any, challenge: Challenge, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["to"].choices = [  # type: ignore[attr-defined]
            *([("event", _("All teams of the event"))] if challenge.event_id else []),
            ("challenge", _("All teams of this challenge")),
            *challenge.teams.order_by("name").values_list("pk", "name"),
        ]
