"""Filtering, editing and importing scripts."""

from dataclasses import replace
from typing import Any

from django import forms
from django.utils.translation import gettext, pgettext_lazy
from django.utils.translation import gettext_lazy as _

from authoring.assembly.rules import DIALOGUES
from authoring.assembly.scripts import ScriptData
from authoring.domain.plans import material_of
from authoring.domain.scripts import data_of
from authoring.drafting.wording import NEUTRAL, emotion_title
from authoring.models import Script, Split
from challenge.protocol import Protocol
from challenge.ui.edit_form import EditForm
from challenge.ui.tags.text import language_title, say


class FilterForm(forms.Form):
    """A value that it does not know filters nothing."""

    status = forms.ChoiceField(label=_("Status"), choices=[("", _("Any status")), *Script.Status.choices])
    language = forms.ChoiceField(label=_("Language"))
    task = forms.ChoiceField(label=_("Task"))
    split = forms.ChoiceField(label=pgettext_lazy("noun", "Split"), choices=[("", _("Dev and test")), *Split.choices])
    words = forms.CharField(label=_("Words or item"), max_length=200, widget=forms.SearchInput)
    flagged = forms.BooleanField(label=_("Only those with a flag"))

    def __init__(self, data: Any, protocol: Protocol) -> None:
        super().__init__(data)
        languages = [("", _("All languages")), *((code, language_title(code)) for code in protocol.languages)]
        tasks = [("", _("All tasks")), *((task.key, say(task.title)) for task in protocol.tasks)]
        self.fields["language"] = forms.ChoiceField(label=_("Language"), choices=languages)
        self.fields["task"] = forms.ChoiceField(label=_("Task"), choices=tasks)
        for name, field in self.fields.items():
            field.required = False
            field.widget.is_required = False
            if name != "flagged":
                field.widget.attrs["aria-label"] = field.label
        self.fields["words"].widget.attrs["placeholder"] = self.fields["words"].label

    def chosen(self) -> dict[str, Any]:
        self.is_valid()
        return {name: value for name, value in self.cleaned_data.items() if value}


class ReviewForm(forms.Form):
    status = forms.ChoiceField(choices=Script.Status.choices)
    scripts = forms.Field(widget=forms.MultipleHiddenInput, error_messages={"required": _("Tick at least one script.")})

    def clean_scripts(self) -> list[int]:
        """A value may hold many ids, as a form has room for only so many fields."""
        words = " ".join(self.cleaned_data["scripts"]).split()
        return [int(word) for word in words if word.isdecimal() and len(word) < 20]


class ScriptForm(EditForm, forms.Form):
    split = forms.ChoiceField(label=pgettext_lazy("noun", "Split"), choices=Split.choices)

    def __init__(self, data: Any, script: Script) -> None:
        super().__init__(data, initial=self.values_of(script))
        self.script = data_of(script)
        labels = [*material_of(script.challenge, script.language).emotions, NEUTRAL]
        labels += [line.emotion for line in self.script.lines if line.emotion]
        emotions = [(label, say(emotion_title(label))) for label in dict.fromkeys(labels)]
        for line in self.script.lines:
            number = {"number": line.number}
            self.fields[f"text{line.number}"] = forms.CharField(
                label=gettext("Words of line %(number)s") % number,
                widget=forms.Textarea({"rows": 2, "lang": script.language}),
            )
            if script.challenge.protocol.reader == DIALOGUES:
                label = gettext("Emotion of line %(number)s") % number
                self.fields[f"emotion{line.number}"] = forms.ChoiceField(label=label, choices=emotions)

    @staticmethod
    def values_of(script: Script) -> dict[str, str]:
        lines = script.lines.all()
        said = {f"{name}{line.number}": getattr(line, name) for line in lines for name in ("text", "emotion")}
        return {"split": script.split, **said}

    def edited(self, status: str) -> ScriptData:
        typed = self.cleaned_data
        lines = tuple(
            replace(
                line,
                text=typed[f"text{line.number}"].replace("\r\n", "\n"),
                emotion=typed.get(f"emotion{line.number}", line.emotion),
            )
            for line in self.script.lines
        )
        return replace(self.script, lines=lines, split=typed["split"], status=status)


class SheetForm(forms.Form):
    file = forms.FileField(
        label=_("Table of lines"),
        help_text=_("CSV or XLSX. New items are added, known ones are updated, and all others stay as they are."),
    )
