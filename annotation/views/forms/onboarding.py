"""A form for each step before rating."""

from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from annotation.domain.effects import MAX_BEEPS
from annotation.domain.monitoring.backgrounds import QUESTIONS, UNDISCLOSED
from annotation.domain.rating import onboarding
from annotation.domain.rating.onboarding import Step
from annotation.models import Rater, Study

_COUNTS = [(count, count) for count in range(MAX_BEEPS + 1)]


class StepForm(forms.Form):
    title: Any

    def complete(self, study: Study, rater: Rater) -> None:
        """Record the answers of a valid form."""
        raise NotImplementedError


class ConsentForm(StepForm):
    title = _("Consent")
    agreed = forms.BooleanField(label=_("I have read this, and I agree to take part."))

    def complete(self, study: Study, rater: Rater) -> None:
        onboarding.record_consent(study, rater)


class ProfileForm(StepForm):
    title = _("About you")
    education = forms.ChoiceField(label=_("Your education"), choices=Rater.Education, widget=forms.RadioSelect)
    experience = forms.ChoiceField(label=_("Your experience"), choices=Rater.Experience, widget=forms.RadioSelect)
    proficiency = forms.ChoiceField(
        label=_("Your command of the language you will rate"), choices=Rater.Proficiency, widget=forms.RadioSelect
    )

    def complete(self, study: Study, rater: Rater) -> None:
        onboarding.record_profile(rater, **self.cleaned_data)


class BackgroundForm(StepForm):
    title = _("Optional questions")

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        for key, question in QUESTIONS.items():
            self.fields[key] = forms.ChoiceField(
                label=question.title, choices=list(question.answers.items()), initial=UNDISCLOSED, required=False
            )

    def complete(self, study: Study, rater: Rater) -> None:
        onboarding.record_background(rater, {key: answer or UNDISCLOSED for key, answer in self.cleaned_data.items()})


class HeadphonesForm(StepForm):
    title = _("Headphones")
    left = forms.TypedChoiceField(
        label=_("Beeps in your left ear"), choices=_COUNTS, coerce=int, widget=forms.RadioSelect
    )
    right = forms.TypedChoiceField(
        label=_("Beeps in your right ear"), choices=_COUNTS, coerce=int, widget=forms.RadioSelect
    )

    def complete(self, study: Study, rater: Rater) -> None:
        onboarding.check_headphones(rater, **self.cleaned_data)


class InstructionsForm(StepForm):
    title = _("How to rate")

    def complete(self, study: Study, rater: Rater) -> None:
        onboarding.record_briefing(study, rater)


STEP_FORMS: dict[Step, type[StepForm]] = {
    Step.CONSENT: ConsentForm,
    Step.PROFILE: ProfileForm,
    Step.BACKGROUND: BackgroundForm,
    Step.HEADPHONES: HeadphonesForm,
    Step.INSTRUCTIONS: InstructionsForm,
}
