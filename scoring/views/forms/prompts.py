from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from challenge.common.text import decode_text, refuse_large_text
from challenge.protocol import Protocol
from challenge.protocol.prompts import supplied_prompt_hashes
from challenge.ui.edit_form import EditForm
from challenge.ui.tags.text import say
from judging.domain.supplied_prompts import prompt_fields, tasks_taking_prompts, with_built_in_prompts, with_prompt


class PromptForm(EditForm, forms.Form):
    tasks = forms.MultipleChoiceField(label=_("Tasks"), widget=forms.CheckboxSelectMultiple)
    file = forms.FileField(label=_("Prompt file"), help_text=_("Plain text. The challenge keeps a copy."))
    reason = forms.CharField(label=_("Reason"), required=False, max_length=1000)
    in_use = forms.CharField(label=_("Supplied prompts"), required=False, widget=forms.HiddenInput)

    def __init__(self, protocol: Protocol, data: Any = None, files: Any = None) -> None:
        hashes = supplied_prompt_hashes(protocol)
        self.stored = {"in_use": ", ".join(f"{task} {digest[:8]}" for task, digest in hashes.items())}
        super().__init__(data, files, initial=self.stored)
        tasks = tasks_taking_prompts(protocol)
        self.fields["tasks"].choices = [(task.key, f"{say(task.title)} ({task.key})") for task in tasks]  # type: ignore[attr-defined]
        # A prompt with no fields is not written for one task, so it usually serves all.
        self.fields["tasks"].initial = [task.key for task in tasks if not prompt_fields(task)]
        self.fields["file"].required = "built_in" not in self.data

    def edit(self, source: str) -> str:
        """The protocol's text as the form would have it. Raises InputError."""
        self.refuse_if_stale(self.stored)
        tasks, file = self.cleaned_data["tasks"], self.cleaned_data["file"]
        if "built_in" in self.data:
            return with_built_in_prompts(source, tasks)
        refuse_large_text(file.size, file.name)
        return with_prompt(source, decode_text(file.read(), file.name), tasks, file=file.name)
