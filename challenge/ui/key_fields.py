"""Form fields for a key that is stored encrypted. The stored key is not a field, so that it can never reach a page."""

from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _


def key_fields(name: str, label: Any, *, is_stored: bool) -> dict[str, forms.Field]:
    """`new_<name>`, and `remove_<name>` where there is a key to remove."""
    new = forms.CharField(
        label=label,
        required=False,
        max_length=2000,
        widget=forms.PasswordInput(attrs={"autocomplete": "new-password"}),
        help_text=_("A key is stored. Leave this empty to keep it.")
        if is_stored
        else _("It is stored encrypted, and never shown again. Local servers usually need none."),
    )
    remove = forms.BooleanField(label=_("Remove the stored key"), required=False)
    return {f"new_{name}": new} | ({f"remove_{name}": remove} if is_stored else {})
