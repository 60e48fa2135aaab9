from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from authoring.domain.actors import active_actors
from authoring.models import Actor, Casting, Split
from challenge.accounts.links import DEFAULT_DAYS, MAX_DAYS
from challenge.models import Challenge
from challenge.ui.tags.text import language_title

MOST_NAMES = 200


class ActorsForm(forms.Form):
    names = forms.CharField(label=_("Names, one to a line"), widget=forms.Textarea({"rows": 3}))
    language = forms.ChoiceField(label=_("Language"))
    split = forms.ChoiceField(label=_("Split"), choices=Split.choices)
    days = forms.IntegerField(label=_("Days the link lasts"), min_value=1, max_value=MAX_DAYS, initial=DEFAULT_DAYS)
    consent_text = forms.CharField(
        label=_("Your own wording of the consent"),
        required=False,
        max_length=20_000,
        widget=forms.Textarea({"rows": 5}),
        help_text=_("Write it in the actors' language. Left empty, the wording below is used."),
    )
    no_link = forms.BooleanField(label=_("They record in a studio, and need no link"), required=False)

    def __init__(self, *args: Any, challenge: Challenge) -> None:
        latest = challenge.actors.filter(synthetic=False).values("language", "consent_text").last()
        super().__init__(*args)
        self.initial.update(latest or {})
        choices = [(code, language_title(code)) for code in challenge.protocol.languages]
        self.fields["language"].choices = choices  # type: ignore[attr-defined]

    def clean_names(self) -> list[str]:
        names = [name for name in self.cleaned_data["names"].splitlines() if name.strip()]
        if len(names) > MOST_NAMES:
            raise forms.ValidationError(_("Add at most %(limit)s actors at a time.") % {"limit": MOST_NAMES})
        return names


class _PartField(forms.ModelChoiceField):
    def label_from_instance(self, casting: Casting) -> str:
        return f"{casting.script.task}/{casting.script.item}"


class RecastForm(forms.Form):
    part = _PartField(label=_("Script"), queryset=Casting.objects.none(), empty_label=None)
    actor = forms.ModelChoiceField(label=_("Actor"), queryset=Actor.objects.none(), empty_label=None)

    def __init__(self, *args: Any, actor: Actor) -> None:
        super().__init__(*args)
        others = active_actors(actor.challenge).filter(language=actor.language, split=actor.split).exclude(pk=actor.pk)
        parts = actor.castings.select_related("script")
        self.fields["part"].queryset, self.fields["actor"].queryset = parts, others  # type: ignore[attr-defined]
        self.is_possible = parts.exists() and others.exists()
