from collections.abc import Mapping
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from challenge.models import Challenge, Submission, Team
from challenge.protocol import Dimension
from challenge.ui.edit_form import EditForm
from challenge.ui.tags.text import language_title, say
from judging.models import Judge, Verdict


class VerdictFilter(forms.Form):
    team = forms.ModelChoiceField(Team.objects.none(), label=_("Team"), required=False, empty_label=_("All"))
    judge = forms.ModelChoiceField(Judge.objects.none(), label=_("Judge"), required=False, empty_label=_("All"))
    status = forms.ChoiceField(label=_("Status"), required=False, choices=[("", _("All")), *Verdict.Status.choices])
    source = forms.ChoiceField(label=_("Source"), required=False, choices=[("", _("All")), *Verdict.Source.choices])

    def __init__(self, challenge: Challenge, data: Any) -> None:
        super().__init__(data)
        self.fields["team"].queryset = challenge.teams.all()  # type: ignore[attr-defined]
        self.fields["judge"].queryset = Judge.objects.filter(appointments__challenge=challenge)  # type: ignore[attr-defined]


class ImportForm(forms.Form):
    team = forms.ModelChoiceField(Team.objects.none(), label=_("Team"))
    file = forms.FileField(label=_("File"), help_text=_("One JSON Lines file, or a ZIP of the folder that holds them."))
    language = forms.ChoiceField(label=_("Language"), required=False)
    judge_name = forms.CharField(label=_("Name of the judge"), required=False, max_length=200)
    version = forms.ChoiceField(
        label=_("Version that was judged"),
        required=False,
        help_text=_("Unless you say, verdicts on replies that differ between the team's versions are held back."),
    )
    audit_only = forms.BooleanField(label=_("Use them in the audit only, not in the scores"), required=False)

    def __init__(self, challenge: Challenge, *arguments: Any) -> None:
        super().__init__(*arguments)
        languages = [(code, language_title(code)) for code in challenge.protocol.languages]
        self.fields["language"].choices = [("", _("As the ids or folders say")), *languages]  # type: ignore[attr-defined]
        self.fields["team"].queryset = challenge.teams.exclude(submission=None)  # type: ignore[attr-defined]
        accepted = Submission.objects.filter(team__challenge=challenge, state=Submission.State.ACCEPTED)
        numbers = sorted({number or 0 for number in accepted.values_list("version", flat=True)})
        if len(numbers) > 1:
            versions = [("", _("Not known")), ("current", _("The one that counts")), *((n, n) for n in numbers)]
            self.fields["version"].choices = versions  # type: ignore[attr-defined]
        else:
            del self.fields["version"]


class OverrulingForm(EditForm, forms.Form):
    def __init__(self, dimensions: list[Dimension], scores: Mapping[str, Any], data: Any = None) -> None:
        super().__init__(data, initial={f"score-{each.key}": scores.get(each.key) for each in dimensions})
        self.dimensions = dimensions
        for dimension in dimensions:
            levels = {str(value): value for value in dimension.values}
            self.fields[f"score-{dimension.key}"] = forms.TypedChoiceField(
                label=say(dimension.title),
                choices=[("", "–"), *((text, text) for text in levels)],
                coerce=levels.get,
            )
        self.fields["reason"] = forms.CharField(label=_("Reason"), max_length=1000)

    @property
    def scores(self) -> dict[str, Any]:
        return {dimension.key: self.cleaned_data[f"score-{dimension.key}"] for dimension in self.dimensions}


class WithdrawalForm(forms.Form):
    reason = forms.CharField(max_length=1000)
