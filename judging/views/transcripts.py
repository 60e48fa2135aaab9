"""The state of a challenge's transcripts, and the site's choice of a transcriber."""

from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _

from challenge.accounts.access import ChallengeRequest, administrator_view, challenge_view
from challenge.common.problems import InputError
from challenge.models import Challenge
from challenge.ui.forms import errors_on, posted
from challenge.ui.tags.text import say
from judging.domain.speech_stages import word_needs
from judging.domain.transcriber_choice import (
    choose_transcriber,
    chosen_transcriber,
    forget_transcriber,
    wants_transcripts,
)
from judging.domain.word_coverage import word_coverage
from judging.models import TranscriberChoice
from judging.speech.transcribers import Transcriber
from judging.views.forms.transcripts import TranscriberForm


@challenge_view()
def transcripts(request: ChallengeRequest, challenge: Challenge) -> HttpResponse:
    transcriber = chosen_transcriber() or Transcriber()
    context = {
        "model": transcriber.model or _("The server's own"),
        "is_local": not transcriber.url,
        "will_transcribe": wants_transcripts(challenge) or "required" in word_needs(challenge),
        "teams": word_coverage(challenge),
    }
    return render(request, "judging/transcripts/transcripts.html", context)


@administrator_view
def transcriber_settings(request: HttpRequest) -> HttpResponse:
    choice = TranscriberChoice.objects.first()
    form = TranscriberForm(posted(request), initial=TranscriberForm.stored_values(choice))
    if "forget" in request.POST:
        forget_transcriber()
        messages.success(request, _("The choice was removed."))
        return redirect("transcriber")
    if form.is_valid():
        values = form.cleaned_data
        with errors_on(form):
            with transaction.atomic():
                form.refuse_if_stale(form.stored_values(TranscriberChoice.objects.select_for_update().first()))
                choose_transcriber(values["model"], values["url"], values["key"] or None)
            _report_on_choice(request)
            return redirect("transcriber")
    context = {"form": form, "is_chosen": choice is not None, "environment": Transcriber.from_environment()}
    return render(request, "judging/transcripts/transcriber.html", context)


def _report_on_choice(request: HttpRequest) -> None:
    transcriber = chosen_transcriber()
    if not (transcriber and transcriber.url):  # a local model may take minutes to download, so a worker does that
        messages.success(request, _("Saved. The next run loads the model and transcribes."))
        return
    try:
        transcriber.check()
    except InputError as error:
        messages.warning(request, _("Saved, but the server's test failed: %(cause)s") % {"cause": say(error)})
    else:
        messages.success(request, _("Saved. The server answered a test."))
