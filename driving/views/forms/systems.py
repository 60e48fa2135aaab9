from typing import Any

from django import forms
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from challenge.common import registry
from challenge.ui.edit_form import EditForm
from challenge.ui.key_fields import key_fields
from driving.domain.kinds import KINDS
from driving.domain.systems import RANGES, user_players
from driving.models import LiveSystem

EVERY_KIND = ("name", "url", "key", "concurrency", "timeout", "options")
STEPS = {"transcriber": _("Transcriber"), "speech": _("Speech model")}
STEP_OPTIONS = [f"{step}_{setting}" for step in STEPS for setting in ("url", "model")]


class SystemForm(EditForm, forms.ModelForm):
    """The settings that the system's kind reads. A cascade's steps are among its options, and get fields here."""

    dialect = forms.ChoiceField(label=_("Dialect"), required=False)

    class Meta:
        model = LiveSystem
        fields = [
            "name",
            "url",
            "model",
            "dialect",
            "voice",
            "instructions",
            "concurrency",
            "timeout",
            "max_lateness",
            "turn_detection",
            "options",
        ]
        widgets = {
            "instructions": forms.Textarea(attrs={"rows": 3}),
            "turn_detection": forms.Textarea(attrs={"rows": 2, "class": "code"}),
            "options": forms.Textarea(attrs={"rows": 2, "class": "code"}),
        }
        help_texts = {
            "model": _("The name that the server knows it by."),
            "instructions": _("It is published with the results, like the other settings but for address and key."),
            "max_lateness": _("If this server sends audio later than that, the take is played again."),
            "turn_detection": _('JSON in the server\'s own words, such as {"silence_duration_ms": 500}.'),
        }

    def __init__(self, data: Any, instance: LiveSystem) -> None:
        super().__init__(data, instance=instance, initial=self.values_of(instance))
        kind, adapter = KINDS[instance.kind], registry.system_kinds[instance.kind]
        wanted = {*EVERY_KIND, *kind.fields, *(["dialect"] if adapter.dialects else [])}
        self.fields = {name: field for name, field in self.fields.items() if name in wanted}
        self.keys = [name for name in LiveSystem.KEYS if name in wanted]
        for name in self.keys:
            self.fields |= key_fields(name, _("Key"), is_stored=bool(getattr(instance, name)))
        if "speech_key" in wanted:
            same: dict[str, Any] = {"required": False, "help_text": _("By default, the same as the chat model's.")}
            for step in STEPS:
                self.fields[f"{step}_url"] = forms.CharField(label=_("Address"), max_length=500, **same)
                self.fields[f"{step}_model"] = forms.CharField(label=_("Model"), max_length=200, **same)
        if adapter.dialects:
            choices = [("", _("Automatic")), *((each, each) for each in adapter.dialects)]
            self.fields["dialect"].choices = choices  # type: ignore[attr-defined]
        for name in RANGES.keys() & self.fields.keys():
            self.fields[name].widget.attrs.update(min=RANGES[name][0], max=RANGES[name][1])
        if getattr(adapter, "needs_model", False):
            self.fields["model"].required = True
        self.fields["url"].required = True
        self.fields["url"].help_text = gettext("Such as %(example)s") % {"example": kind.example}
        names = ", ".join(name for name in adapter.Options.model_fields if name not in STEP_OPTIONS)
        self.fields["options"].help_text = gettext("A JSON object that may set: %(names)s.") % {"names": names}

    @staticmethod
    def values_of(system: LiveSystem) -> dict[str, Any]:
        others = {name: value for name, value in system.options.items() if name not in STEP_OPTIONS}
        steps = {name: system.options.get(name, "") for name in STEP_OPTIONS}
        return {**forms.model_to_dict(system, exclude=LiveSystem.KEYS), **steps, "options": others}

    def sections(self) -> list[tuple[Any, list[forms.BoundField]]]:
        """The fields that say what is reached, under their headings."""
        names = {"": ["name", "url", "model", "new_key", "remove_key", "dialect", "instructions"]}
        for step, title in STEPS.items() if "speech_key" in self.keys else ():
            names[str(title)] = [f"{step}_url", f"{step}_model", f"new_{step}_key", f"remove_{step}_key"]
        [*names.values()][-1].append("voice")
        return [(title, [self[name] for name in each if name in self.fields]) for title, each in names.items()]

    def changed_keys(self) -> dict[str, str]:
        values = self.cleaned_data
        return {
            name: values[f"new_{name}"] for name in self.keys if values[f"new_{name}"] or values.get(f"remove_{name}")
        }

    def clean_turn_detection(self) -> Any:
        return self.cleaned_data["turn_detection"] or {}

    def clean_options(self) -> Any:
        return self.cleaned_data["options"] or {}

    def system(self) -> LiveSystem:
        """The instance with all that was typed."""
        if isinstance(self.instance.options, dict):
            steps = {name: value for name in STEP_OPTIONS if (value := self.cleaned_data.get(name))}
            self.instance.options = self.instance.options | steps
        system: LiveSystem = self.instance
        return system


class DriveForm(forms.Form):
    team = forms.CharField(
        label=_("Team"),
        max_length=200,
        widget=forms.TextInput(attrs={"list": "teams", "autocomplete": "off"}),
        help_text=_(
            "A new name adds a team. A team that exists gets the replies as its next version, "
            "so give each checkpoint a name of its own to compare them."
        ),
    )
    baseline = forms.BooleanField(label=_("Make it the baseline"), required=False)
    simulated_user = forms.ModelChoiceField(
        user_players(),
        label=_("Plays the user"),
        empty_label=None,
        help_text=_("Its chat and speech models play the user. Choose the same one for every team."),
    )

    def __init__(self, data: Any, system: LiveSystem, *, with_user: bool) -> None:
        super().__init__(data, initial={"team": system.name})
        if not with_user:
            del self.fields["simulated_user"]
