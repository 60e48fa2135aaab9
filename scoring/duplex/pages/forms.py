from django import forms
from django.utils.translation import gettext_lazy as _


class AnchorsForm(forms.Form):
    fastest = forms.FloatField(label=_("Delay that scores 100, in seconds"), required=False, min_value=0.001)
    baseline = forms.FloatField(label=_("The baseline's delay, in seconds"), required=False, min_value=0.001)
    reason = forms.CharField(label=_("Reason"), max_length=2000)
