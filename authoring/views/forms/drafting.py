"""The plan of counts, and what scripts are drafted from."""

from typing import Any

from django import forms
from django.utils.translation import gettext as _

from authoring.assembly.rules import DIALOGUES
from authoring.domain.drafting import MOST_SCRIPTS
from authoring.domain.plans import Group, groups_of, material_of, plan_of
from authoring.drafting.outlines import SYSTEM, Material, drafted_tasks
from authoring.models import Split
from challenge.models import Challenge
from challenge.ui.edit_form import EditForm
from challenge.ui.tags.text import language_title, say
from judging.models import Judge

MOST_CHARACTERS = 50_000


class PlanForm(forms.Form):
    def __init__(self, data: Any, challenge: Challenge, judges: list[Judge]) -> None:
        super().__init__(data, initial=plan_of(challenge).counts)
        self.judges, self.groups = {str(judge.pk): judge for judge in judges}, groups_of(challenge.protocol)
        self.fields["judge"] = forms.ChoiceField(
            label=_("Model"),
            choices=[(pk, judge.name) for pk, judge in self.judges.items()],
            help_text=_("Any judge's endpoint can draft. Each script takes one to three requests."),
        )
        for group in self.groups:
            title = say(challenge.protocol.task(group.task).title)
            label = f"{title} · {language_title(group.language)} · {Split(group.split).label}"
            widget = forms.NumberInput({"aria-label": label})
            self.fields[group.key] = forms.IntegerField(
                min_value=0, max_value=MOST_SCRIPTS, required=False, widget=widget
            )

    def judge(self) -> Judge:
        return self.judges[self.cleaned_data["judge"]]

    def counts(self) -> dict[Group, int]:
        return {group: self.cleaned_data[group.key] for group in self.groups if self.cleaned_data[group.key]}


class MaterialForm(EditForm, forms.Form):
    def __init__(self, data: Any, challenge: Challenge, language: str) -> None:
        self.language, self.material = language, material_of(challenge, language)
        super().__init__(data, initial=self.values_of(challenge))
        has_dialogues = challenge.protocol.reader == DIALOGUES
        self._add("topics", _("Topics"), _("One on each line. They are used in turn."), 8)
        if has_dialogues:
            self._add("emotions", _("Emotions"), _("One on each line. Each gets about as many turns."), 6)
        self._add(f"prompt-{SYSTEM}", _("Prompt for all tasks"), "", 3)
        for task in drafted_tasks(challenge.protocol):
            title = {"task": say(task.title)}
            self._add(f"prompt-{task.key}", _("Prompt: %(task)s") % title, "", 3)
            if has_dialogues:
                hint = _("One on each line. With none, the model writes the question.")
                self._add(f"questions-{task.key}", _("Closing questions: %(task)s") % title, hint, 5, required=False)

    def values_of(self, challenge: Challenge) -> dict[str, str]:
        material = material_of(challenge, self.language)
        lists = {"topics": material.topics, "emotions": material.emotions}
        lists |= {f"questions-{task}": questions for task, questions in material.questions.items()}
        prompts = {f"prompt-{name}": text for name, text in material.prompts.items()}
        return prompts | {name: "\n".join(lines) for name, lines in lists.items()}

    def edited(self) -> Material:
        typed = {**self.initial, **self.cleaned_data}

        def lines(name: str) -> list[str]:
            return list(dict.fromkeys(filter(None, map(str.strip, typed[name].splitlines()))))

        return Material(
            topics=lines("topics"),
            emotions=lines("emotions"),
            prompts={name: typed[f"prompt-{name}"].replace("\r\n", "\n") for name in self.material.prompts},
            questions={task: lines(f"questions-{task}") for task in self.material.questions},
        )

    def _add(self, name: str, label: str, hint: str, rows: int, required: bool = True) -> None:
        widget = forms.Textarea({"rows": rows, "lang": self.language})
        self.fields[name] = forms.CharField(
            label=label, help_text=hint, required=required, max_length=MOST_CHARACTERS, widget=widget
        )
