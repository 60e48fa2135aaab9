from copy import copy
from typing import Any

from django import forms
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from annotation.domain.assignment.pool import panel_of
from annotation.domain.panel.clips import example_clips_of
from annotation.domain.panel.lifecycle import SETTINGS, TITLES, WORDING, fixed_settings
from annotation.domain.questions import scale_of
from annotation.domain.sides import Answers, organizers_order, sides_of, to_shown
from annotation.models import Clip, Kind, Method, Rater, Study
from challenge.accounts.links import DEFAULT_DAYS, MAX_DAYS
from challenge.models import Challenge
from challenge.ui.edit_form import EditForm
from challenge.ui.tags.text import language_title, say

MAX_TEXT = 20_000
MAX_REASON = 1000


def language_choices(challenge: Challenge) -> list[tuple[str, str]]:
    return [(code, language_title(code)) for code in challenge.protocol.languages]


class InviteForm(forms.Form):
    use_required_attribute = False  # A file stands in for the names.

    names = forms.CharField(
        label=_("Names"),
        max_length=100_000,
        widget=forms.Textarea(attrs={"rows": 3}),
        help_text=_("One to a line. To mix languages, add one after a comma: Ann Lee, en"),
    )
    language = forms.ChoiceField(label=_("Language they rate"))
    days = forms.IntegerField(label=_("Days the link lasts"), initial=DEFAULT_DAYS, min_value=1, max_value=MAX_DAYS)
    file = forms.FileField(
        label=_("Or a list as a file"),
        required=False,
        widget=forms.FileInput(attrs={"accept": ".csv,.tsv,.txt,.xlsx"}),
        help_text=_("CSV or XLSX with the columns name and language."),
    )

    def __init__(self, challenge: Challenge, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["language"].choices = language_choices(challenge)  # type: ignore[attr-defined]
        self.fields["names"].required = "file" not in self.files


class NewLinkForm(forms.Form):
    days = forms.IntegerField(required=False, min_value=1, max_value=MAX_DAYS)


class ReasonForm(forms.Form):
    reason = forms.CharField(
        label=_("Reason"), max_length=MAX_REASON, help_text=_("It goes into the log and into every release.")
    )


class SettingsForm(EditForm, forms.ModelForm):
    """Adds a box of text for each language's consent and instructions."""

    class Meta:
        model = Study
        fields = [name for name in SETTINGS if name not in WORDING]
        labels = {name: _(title.template) for name, title in TITLES.items()}
        help_texts = {
            "ratings_per_clip": _("Leave it empty to have every rater hear every clip."),
            "quota": _("Leave it empty to share the work evenly."),
            "ask_background": _("Answering is optional, and only totals are reported."),
            "offer_practice": _(
                "It uses the clips that you mark under Example clips, and is skipped if there are none."
            ),
            "gold_percent": _("Your own gold example clips first, then damaged copies of real replies."),
            "trap_percent": _("A clip that tells an attentive rater what to answer."),
            "repeat_percent": _("A clip that the rater has heard before."),
            "break_minutes": _("0 switches the reminder off."),
        }

    def __init__(self, study: Study, data: Any = None) -> None:
        # Validation writes into the instance, which must not be the one that the page and the log describe.
        super().__init__(data, instance=copy(study))
        self.study, self.languages = study, study.challenge.protocol.languages
        self.initial = self.stored_values(study)
        for name in fixed_settings(study):
            self.fields[name].disabled = True
        if study.is_side_by_side:
            answers = self.fields["ratings_per_clip"]
            answers.label, answers.help_text = _("Raters for each trial"), _("It is fixed once the test is opened.")
            answers.required = True
        for setting in WORDING:
            for code in self.languages:
                self.fields[f"{setting}_{code}"] = forms.CharField(
                    label=language_title(code),
                    required=False,
                    max_length=MAX_TEXT,
                    widget=forms.Textarea(attrs={"rows": 8, "lang": code}),
                )

    def stored_values(self, study: Study) -> dict[str, Any]:
        texts = {f"{name}_{code}": wording(study, code) for name, wording in WORDING.items() for code in self.languages}
        return {name: getattr(study, name) for name in self.Meta.fields} | texts

    def boxes(self) -> dict[str, list[forms.BoundField]]:
        return {setting: [self[f"{setting}_{code}"] for code in self.languages] for setting in WORDING}

    def settings(self) -> dict[str, Any]:
        """Wording that is still the standard one is not stored, so that it follows the protocol."""
        values = {name: self.cleaned_data[name] for name in self.Meta.fields}
        standard = copy(self.study)
        standard.consent_text, standard.instructions = {}, {}
        for setting, wording in WORDING.items():
            typed = {code: self.cleaned_data[f"{setting}_{code}"].replace("\r\n", "\n") for code in self.languages}
            values[setting] = {code: text for code, text in typed.items() if text not in ("", wording(standard, code))}
        return values


class ExampleClipForm(EditForm, forms.Form):
    kind = forms.ChoiceField(
        label=_("Use it for"),
        choices=[(Kind.PRACTICE, _("The practice round")), (Kind.GOLD, _("A hidden gold clip"))],
    )
    feedback = forms.CharField(
        label=_("Why these are the right answers"),
        required=False,
        max_length=MAX_REASON,
        widget=forms.Textarea(attrs={"rows": 2}),
        help_text=_("Shown after a practice clip. Write it in the language of the clip."),
    )

    def __init__(self, clip: Clip, data: Any = None) -> None:
        super().__init__(data)
        self.dimensions = [scale_of(clip.study, key) for key in clip.dimensions]
        if clip.lineup:
            self.fields["feedback"].help_text = _("Raters get the clips in another order, so use no letter or number.")
        # MUSHRA asks one question, of each clip.
        self.sliders = [f"side_{side.place}" for side in sides_of(clip) if clip.study.method == Method.MUSHRA]
        for number, name in enumerate(self.sliders, start=1):
            label = gettext("Clip %(number)s") % {"number": number}
            self.fields[name] = forms.IntegerField(label=label, required=False, min_value=0, max_value=100)
        for dimension in [] if self.sliders else self.dimensions:
            levels = [
                (index, say(level.text) if clip.lineup else f"{level.value}: {say(level.title or level.text)}")
                for index, level in enumerate(dimension.levels)
            ]
            self.fields[f"level_{dimension.key}"] = forms.TypedChoiceField(
                label=say(dimension.title), choices=[("", gettext("Choose…")), *levels], coerce=int
            )
        self.order_fields([*self.sliders, *(f"level_{dimension.key}" for dimension in self.dimensions)])
        self.initial = self.stored_values(clip)

    def stored_values(self, clip: Clip) -> dict[str, Any]:
        """The values of the latest example clip that was made from the clip, if there is one."""
        example = (
            example_clips_of(clip.study).filter(response=clip.response_id, lineup=clip.lineup).order_by("pk").last()
        )
        if example is None:
            return {**dict.fromkeys(self.fields), "kind": Kind.PRACTICE, "feedback": ""}
        sides = sides_of(example, organizers_order(example))
        expected = to_shown(clip.study, sides, {side.pk: side.expected for side in sides})
        values: dict[str, Any] = {"kind": example.kind, "feedback": example.feedback}
        if self.sliders:
            return values | dict(zip(self.sliders, expected[self.dimensions[0].key], strict=True))
        for each in self.dimensions:
            places = {level.value: index for index, level in enumerate(each.levels)}
            values[f"level_{each.key}"] = places.get(expected.get(each.key, ""))
        return values

    def expected(self) -> Answers:
        if self.sliders:
            return {self.dimensions[0].key: [self.cleaned_data[name] for name in self.sliders]}
        return {each.key: each.levels[self.cleaned_data[f"level_{each.key}"]].value for each in self.dimensions}


class KitForm(forms.Form):
    raters = forms.ModelMultipleChoiceField(
        Rater.objects.none(), label=_("Raters on the panel"), required=False, widget=forms.CheckboxSelectMultiple
    )
    names = forms.CharField(
        label=_("New raters"),
        required=False,
        max_length=100_000,
        widget=forms.Textarea(attrs={"rows": 3}),
        help_text=_("One to a line. To mix languages, add one after a comma: Ann Lee, en"),
    )
    language = forms.ChoiceField(label=_("Language they rate"))
    clips_each = forms.IntegerField(
        label=_("Clips for each"),
        required=False,
        min_value=1,
        max_value=100_000,
        help_text=_("Leave it empty to share the work evenly."),
    )

    def __init__(self, study: Study, data: Any = None) -> None:
        super().__init__(data)
        self.fields["language"].choices = language_choices(study.challenge)  # type: ignore[attr-defined]
        raters: Any = self.fields["raters"]
        raters.queryset = panel_of(study).filter(state=Rater.State.ACTIVE, simulated=False)
        raters.label_from_instance = lambda rater: f"{rater.name} ({language_title(rater.language)})"
