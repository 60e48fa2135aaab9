from django import forms
from django.utils.translation import gettext_lazy as _

from challenge.common.names import NAME_CHARACTERS
from humdial.domain.tokens import DEFAULT_DAYS, MAX_DAYS


class TokenForm(forms.Form):
    name = forms.CharField(label=_("What it is for"), max_length=NAME_CHARACTERS)
    days = forms.IntegerField(label=_("Days it lasts"), initial=DEFAULT_DAYS, min_value=1, max_value=MAX_DAYS)
