from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from challenge.models import Challenge
from challenge.ui.edit_form import EditForm
from challenge.ui.key_fields import key_fields
from challenge.ui.tags.text import say
from judging.domain.judge_settings import RANGES
from judging.domain.judges import MOST_REPEATS
from judging.models import Judge

GIVEN_BY_ENVIRONMENT = ("url", "model", "new_key", "remove_key", "takes_audio", "concurrency")


class JudgeForm(EditForm, forms.ModelForm):
    class Meta:
        model = Judge
        fields = [
            "name",
            "url",
            "model",
            "takes_audio",
            "temperature",
            "max_tokens",
            "parameters",
            "concurrency",
            "timeout",
            "tries",
        ]
        widgets = {"parameters": forms.Textarea(attrs={"rows": 2, "class": "code"})}
        help_texts = {
            "url": _("An OpenAI-compatible endpoint, such as http://localhost:8000/v1."),
            "model": _("The name that the server knows it by."),
            "takes_audio": _("It then hears each spoken reply, and also scores the raters' dimensions for the audit."),
            "parameters": _('JSON that is added to each request, such as {"top_p": 0.95, "top_k": 20}.'),
        }

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.fields["url"].required = self.fields["model"].required = True
        for name, (least, most) in RANGES.items():
            self.fields[name].widget.attrs.update(min=least, max=most)
        self.fields |= key_fields("key", _("Key"), is_stored=bool(self.instance.key))
        for name in GIVEN_BY_ENVIRONMENT if self.instance.from_environment else ():
            self.fields.pop(name, None)

    def clean_parameters(self) -> Any:
        return self.cleaned_data["parameters"] or {}


class OfficialForm(forms.Form):
    tasks = forms.MultipleChoiceField(label=_("Tasks"), widget=forms.CheckboxSelectMultiple)

    def __init__(self, challenge: Challenge, data: Any = None) -> None:
        choices = [(task.key, say(task.title)) for task in challenge.protocol.tasks if task.judge]
        super().__init__(data, initial={"tasks": [key for key, _title in choices]})
        self.fields["tasks"].choices = choices  # type: ignore[attr-defined]


class ComparisonForm(forms.Form):
    repeats = forms.IntegerField(
        label=_("Verdicts on each reply"),
        min_value=1,
        max_value=MOST_REPEATS,
        help_text=_("With two or more, the audit shows whether the judge agrees with itself."),
    )
