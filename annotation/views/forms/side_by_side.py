from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from annotation.domain.questions import comparable_dimensions
from annotation.domain.trials.plans import MOST_TRIALS, Design
from annotation.models import Method
from annotation.views.forms.panel import language_choices
from challenge.models import Challenge
from challenge.protocol import Dimension
from challenge.ui.tags.text import say

TEST_SET = "testset"


class DesignForm(forms.Form):
    method = forms.ChoiceField(
        label=_("Method"),
        initial=Method.PREFERENCE,
        widget=forms.RadioSelect,
        choices=[
            (Method.PREFERENCE, _("Preference (A/B): which of two replies is better")),
            (Method.CMOS, _("CMOS: how much better, in three steps either way")),
            (Method.MUSHRA, _("MUSHRA: every team's clip on one page, each scored from 0 to 100")),
        ],
    )
    allow_ties = forms.BooleanField(label=_("In A/B, let raters say “No preference”"), required=False, initial=True)
    reference = forms.ChoiceField(
        label=_("MUSHRA's reference"),
        required=False,
        help_text=_("Raters hear it openly, and meet it again among the clips, with two low-pass anchors."),
    )
    teams = forms.TypedMultipleChoiceField(label=_("Teams"), coerce=int, widget=forms.CheckboxSelectMultiple)
    dimensions = forms.MultipleChoiceField(label=_("Questions"), widget=forms.CheckboxSelectMultiple)
    languages = forms.MultipleChoiceField(label=_("Languages"), widget=forms.CheckboxSelectMultiple)
    items = forms.IntegerField(
        label=_("Items for each pair"),
        required=False,
        min_value=1,
        max_value=MOST_TRIALS,
        help_text=_("They are drawn at random. Leave it empty for all. MUSHRA has one trial for each item."),
    )
    ratings_per_trial = forms.IntegerField(label=_("Raters for each trial"), initial=3, min_value=1, max_value=1000)
    name = forms.CharField(label=_("Name"), required=False, max_length=200)

    def __init__(self, challenge: Challenge, data: Any = None) -> None:
        super().__init__(data)
        self.candidates = {team.pk: team for team in challenge.teams.filter(responses__current=True).distinct()}
        teams = [(key, team.name) for key, team in self.candidates.items()]
        recorded = challenge.items.filter(audio__has_key="reference").exists()
        dimensions = comparable_dimensions(challenge.protocol)
        choices: dict[str, list[Any]] = {
            "teams": teams,
            "reference": [("", _("None")), *([(TEST_SET, _("The test set's recordings"))] * recorded), *teams],
            "dimensions": [(each.key, _title(challenge, each)) for each in dimensions],
            "languages": language_choices(challenge),
        }
        for name, own in choices.items():
            self.fields[name].choices = own  # type: ignore[attr-defined]
        self.initial = {"dimensions": [dimensions[-1].key], "languages": challenge.protocol.languages}

    def design(self) -> Design:
        data = self.cleaned_data
        reference = data["reference"] if data["method"] == Method.MUSHRA else ""
        reference_team = self.candidates[int(reference)] if reference.isdigit() else None
        return Design(
            data["method"],
            [team for key, team in self.candidates.items() if key in data["teams"] and team != reference_team],
            data["dimensions"],
            items=data["items"],
            ratings_per_trial=data["ratings_per_trial"],
            languages=data["languages"],
            allow_ties=data["allow_ties"],
            with_reference=bool(reference),
            reference_team=reference_team,
        )


def _title(challenge: Challenge, dimension: Dimension) -> str:
    protocol = challenge.protocol
    if len(dimension.tasks) > 1 or len(protocol.tasks) == 1:
        return say(dimension.title)
    return f"{say(dimension.title)} · {say(protocol.task(dimension.tasks[0]).title)}"
