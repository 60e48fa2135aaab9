"""Withdrawing items, correcting one, and undoing either."""

from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from challenge.models import Item
from challenge.readers.corrections import fields_of
from challenge.ui.tags.text import say
from scoring.domain.errata.records import REASON_CHARACTERS


class ErratumForm(forms.Form):
    reason = forms.CharField(
        label=_("Reason"),
        max_length=REASON_CHARACTERS,
        help_text=_("It goes into the audit log and the next release's archive. Teams are told only which items."),
    )


class WithdrawalForm(ErratumForm):
    items = forms.CharField(
        label=_("Items"),
        max_length=100_000,
        widget=forms.Textarea({"rows": 3}),
        help_text=_("One on each line: an id, language/task/id, a file's name, or the name that teams got."),
    )
    field_order = ["items", "reason"]


class CorrectionForm(ErratumForm):
    """It carries the digest of the item that it showed, so that it cannot write over another's correction."""

    shown = forms.CharField(widget=forms.HiddenInput)

    def __init__(self, data: Any, item: Item) -> None:
        super().__init__(data, initial={"shown": item.digest})
        self.item, self.correctable = item, fields_of(item.to_data())
        for name, field in self.correctable.items():
            options: dict[str, Any] = {"label": say(field.title), "initial": field.value, "required": field.value != ""}
            if field.kind == "time":
                self.fields[name] = forms.FloatField(min_value=0, **options)
            else:
                widget = forms.Textarea({"rows": 2, "lang": item.language}) if field.kind == "text" else None
                self.fields[name] = forms.CharField(widget=widget, **options)
        self.order_fields(list(self.correctable))

    def clean_shown(self) -> str:
        if self.cleaned_data["shown"] != self.item.digest:
            self.add_error(None, _("This item was changed after you opened it. Open it again."))
        return self.item.digest

    def values(self) -> dict[str, Any]:
        """Only those that were edited. A browser changes line breaks, and a form strips spaces."""
        given = {name: self.cleaned_data[name] for name in self.correctable}
        return {
            name: value
            for name, value in given.items()
            if str(value).splitlines() != str(self.correctable[name].value).strip().splitlines()
        }
