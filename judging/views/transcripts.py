from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from challenge.accounts.access import ChallengeRequest, administrator_view, challenge_view
from challenge.common.problems import InputError
from challenge.models import Challenge
from judging.domain.speech_stages import word_needs
from judging.domain.transcriber_choice import (
    choose_transcriber,
    chosen_transcriber,
    forget_transcriber,
    wants_transcripts,
)
from judging.domain.word_coverage import word_coverage
from judging.models import TranscriberChoice
from judging.speech.transcribers import DEFAULT_MODEL, Transcriber


class TranscriberForm(forms.Form):
    model = forms.CharField(
        label=_("Model"),
        max_length=200,
        help_text=_(
            "Without a server: a Whisper model on Hugging Face, or a folder on the workers' machines. "
            "With one: the name that the server knows its model by."
        ),
    )
    url = forms.CharField(
        label=_("Address of a transcription server"),
        max_length=500,
        required=False,
        help_text=_("Any OpenAI-compatible one, such as http://gpu:8000/v1. Leave it empty to run Whisper locally."),
    )
    key = forms.CharField(
        label=_("Key"),
        max_length=500,
        required=False,
        widget=forms.PasswordInput(attrs={"autocomplete": "new-password"}),
        help_text=_("Never shown again. If you leave it empty and keep the address, the stored key stays."),
    )


@challenge_view()
def transcripts(request: ChallengeRequest, challenge: Challenge) -> HttpResponse:
    transcriber = chosen_transcriber() or Transcriber()
    context = {
        "model": transcriber.model or gettext("The server's own"),
        "is_local": not transcriber.url,
        "will_transcribe": wants_transcripts(challenge) or "required" in word_needs(challenge),
        "teams": word_coverage(challenge),
    }
    return render(request, "judging/transcripts/transcripts.html", context)


@administrator_view
def transcriber_settings(request: HttpRequest) -> HttpResponse:
    choice = TranscriberChoice.objects.first()
    initial = {"model": choice.model, "url": choice.url} if choice else {"model": DEFAULT_MODEL}
    form = TranscriberForm(request.POST or None, initial=initial)
    if "forget" in request.POST:
        forget_transcriber()
        messages.success(request, gettext("The choice was removed."))
        return redirect("transcriber")
    if form.is_valid():
        try:
            choose_transcriber(form.cleaned_data["model"], form.cleaned_data["url"], form.cleaned_data["key"] or None)
        except InputError as error:
            form.add_error(None, error.render(gettext))
        else:
            _report_on_choice(request)
            return redirect("transcriber")
    context = {"form": form, "is_chosen": choice is not None, "environment": Transcriber.from_environment()}
    return render(request, "judging/transcripts/transcriber.html", context)


def _report_on_choice(request: HttpRequest) -> None:
    transcriber = chosen_transcriber()
    if not (transcriber and transcriber.url):  # a local model may take minutes to download, so a worker does that
        messages.success(request, gettext("Saved. The next run loads the model and transcribes."))
        return
    try:
        transcriber.check()
    except InputError as error:
        messages.warning(request, gettext("Saved, but a trial failed: %(cause)s") % {"cause": error.render(gettext)})
    else:
        messages.success(request, gettext("Saved. The server answered a trial."))
