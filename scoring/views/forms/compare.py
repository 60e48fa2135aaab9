from typing import Any

from django import forms
from django.http import QueryDict
from django.utils.translation import gettext_lazy as _

from challenge.models import Challenge, Team
from challenge.ui.tags.text import language_title, say
from scoring.aggregators.results import Results
from scoring.domain.exports.method import full_title

SIDES = ("first", "second")


class PairForm(forms.Form):
    """What the address leaves out is filled in, so that the page opens on the two best teams.

    Where there are only two, as with two checkpoints, the one that was added first is the reference.
    """

    first = forms.ModelChoiceField(Team.objects.none(), label=_("Reference team"), empty_label=None)
    second = forms.ModelChoiceField(Team.objects.none(), label=_("Compared with it"), empty_label=None)
    column = forms.ChoiceField(label=_("Column"), required=False)
    language = forms.ChoiceField(label=_("Language"), required=False)

    def __init__(self, challenge: Challenge, results: Results, query: QueryDict) -> None:
        teams = challenge.teams.filter(name__in=[standing.team for standing in results.standings])
        keys = {name: str(key) for name, key in teams.values_list("name", "pk")}
        given = query.dict()
        order = [keys[each.team] for each in results.standings]
        if len(order) == 2:
            order.sort(key=int, reverse=True)
        spare = (key for key in order if key not in map(given.get, SIDES))
        super().__init__({side: given.get(side) or next(spare) for side in reversed(SIDES)} | given)
        fields: dict[str, Any] = self.fields
        fields["first"].queryset = fields["second"].queryset = teams
        groups = [(_("Leaderboard"), results.columns), *((say(each.title), each.columns) for each in results.tables)]
        columns = [(title, [(column.key, full_title(column)) for column in listed]) for title, listed in groups]
        fields["column"].choices = [("", _("The main columns")), *columns]
        fields["language"].choices = [("", _("Overall")), *((code, language_title(code)) for code in results.languages)]

    def clean(self) -> dict[str, Any]:
        if not self.errors and self.cleaned_data["first"] == self.cleaned_data["second"]:
            raise forms.ValidationError(_("Choose two different teams."))
        return self.cleaned_data
