"""Forms that edit what is stored. One that was opened earlier never silently undoes somebody else's change."""

import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime
from typing import Any, TypeVar

from django import forms
from django.core import signing
from django.db import models, transaction
from django.utils.translation import gettext as _

from challenge.common.problems import InputError
from challenge.common.storable import StorableDecoder
from challenge.domain.changes import Label, describe_changes
from challenge.storage.consistency import lock

Row = TypeVar("Row", bound=models.Model)
Texts = dict[str, list[str]]  # by field: its value as text, or several for a multiple choice
SEEN = "seen"  # the hidden input that `form_errors` renders


class EditForm(forms.BaseForm):
    """Put it first among the bases of a Form or a ModelForm, and write inside `saving`.

    The page carries the values that it showed. Fields with no initial value, such as a reason, are not compared, and
    neither are passwords. A request that carries no such values is let through.
    """

    def full_clean(self) -> None:
        for field in self.fields.values():
            if isinstance(field, forms.JSONField):
                field.decoder = StorableDecoder
        super().full_clean()

    @property
    def seen(self) -> str:
        return self.data.get(SEEN) or signing.dumps(self._texts(self.initial), salt=SEEN, compress=True)

    @contextmanager
    def saving(self, row: Row, read: Callable[[Row], Mapping[str, Any]] = forms.model_to_dict) -> Iterator[Row]:
        """Locks the row and yields it as it is stored now. `read` gives the form's initial values from it.

        Use it inside `errors_on(form)`. The check and the block are one transaction.
        """
        with transaction.atomic():
            stored = lock(row)
            self.refuse_if_stale(read(stored))
            yield stored

    def refuse_if_stale(self, stored: Mapping[str, Any]) -> None:
        if SEEN not in self.data:
            return
        now, typed = self._texts(stored), self._texts({name: self.cleaned_data.get(name) for name in stored})
        try:
            seen: Texts = signing.loads(self.data[SEEN], salt=SEEN)
        except signing.BadSignature:
            seen = {}  # The server's key was replaced, so nothing shows that any field is up to date.
        undone = [name for name in now if now[name] not in (seen.get(name), typed[name])]
        if not undone:
            return
        self._catch_up(stored, untouched=[name for name in undone if typed[name] == seen.get(name)])
        raise InputError(
            "Nothing was saved, because this was changed after you opened the page:\n%(changes)s\n"
            "What you typed is still here. Where it differs from that change, saving again replaces the change.",
            changes=describe_changes(self._labelled(seen, undone), self._labelled(now, undone)),
        )

    def _catch_up(self, stored: Mapping[str, Any], untouched: list[str]) -> None:
        """Fields that this user left alone take the newer values, so that saving again keeps those."""
        data: Any = self.data.copy()  # type: ignore[attr-defined]
        now = self._texts(stored)
        for name in untouched:
            data.setlist(self.add_prefix(name), now[name])
        data[SEEN] = signing.dumps(now, salt=SEEN, compress=True)
        self.data = data

    def _texts(self, values: Mapping[str, Any]) -> Texts:
        return {
            name: _as_texts(values[name])
            for name, field in self.fields.items()
            if name in values and not isinstance(field.widget, forms.PasswordInput | forms.FileInput)
        }

    def _labelled(self, texts: Texts, names: list[str]) -> dict[Label, Any]:
        labelled: dict[Label, Any] = {}
        for name in names:
            field, values = self.fields[name], texts.get(name, [])
            titles = {str(value): title for value, title in getattr(field, "choices", [])}
            if isinstance(field, forms.BooleanField):
                titles = {"True": _("Yes"), "False": _("No")}
            labelled[str(self[name].label)] = [titles.get(value, value) for value in values]
        return labelled


def _as_texts(value: Any) -> list[str]:
    """A value as text, which is the same before and after a trip through the browser."""
    if isinstance(value, list | tuple | set | models.QuerySet):
        return sorted(text for each in value for text in _as_texts(each))
    if isinstance(value, models.Model):
        value = value.pk
    if isinstance(value, dict):
        value = json.dumps(value, ensure_ascii=False, sort_keys=True)
    if isinstance(value, datetime):
        value = value.isoformat(" ", "minutes")
    return [] if value is None or value == "" else [str(value).replace("\r\n", "\n")]
