from collections.abc import Sequence
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from annotation.models import Study
from challenge.protocol import Protocol
from challenge.ui.tags.text import say
from judging.models import Judge
from scoring.domain.audit.samples import CLIPS_PER_TEAM, auditable_dimensions


class SampleForm(forms.Form):
    dimensions = forms.MultipleChoiceField(label=_("Dimensions"), widget=forms.CheckboxSelectMultiple)
    clips_per_team = forms.IntegerField(
        label=_("Clips for each team"),
        initial=CLIPS_PER_TEAM,
        min_value=1,
        max_value=1000,
        help_text=_("For each task. 40 are enough to find a team that is favoured by 0.8 points."),
    )
    ratings_per_clip = forms.IntegerField(
        label=_("Ratings for each clip"),
        initial=3,
        min_value=1,
        max_value=20,
        help_text=_("With three, the judge can be set beside a rater."),
    )

    def __init__(self, protocol: Protocol, data: Any = None) -> None:
        choices = []
        for dimension in auditable_dimensions(protocol):
            task = f"{say(protocol.task(dimension.tasks[0]).title)} · " if len(dimension.tasks) == 1 else ""
            choices.append((dimension.key, task + say(dimension.title)))
        super().__init__(data, initial={"dimensions": [key for key, _title in choices[:1]]})
        self.fields["dimensions"].choices = choices  # type: ignore[attr-defined]


class PairJudgeForm(forms.Form):
    def __init__(self, studies: Sequence[Study], judges: Sequence[Judge], data: Any = None) -> None:
        super().__init__(data)
        self.fields["study"] = _one_of(studies, label=_("Side-by-side test"))
        self.fields["judge"] = _one_of(
            judges, label=_("Judge"), help_text=_("Two requests for each pair. Answers that it has given are kept.")
        )


def _one_of(rows: Sequence[Study | Judge], **options: Any) -> forms.TypedChoiceField:
    by_key = {str(row.pk): row for row in rows}
    choices = [(key, str(row)) for key, row in by_key.items()]
    return forms.TypedChoiceField(choices=choices, coerce=by_key.__getitem__, **options)


class FlagForm(forms.Form):
    response = forms.IntegerField(min_value=1, max_value=2**62)
    dismissed = forms.BooleanField(required=False)
    reason = forms.CharField(max_length=1000, required=False)
