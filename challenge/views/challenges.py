"""Creating a challenge, its settings and its protocol."""

from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.http import content_disposition_header
from django.utils.translation import gettext as _

from challenge.accounts.access import ChallengeRequest, administrator_view, challenge_view
from challenge.domain.challenges import create_challenge
from challenge.domain.deadlines import deadline_clock, deadline_from_clock, set_submission_rules
from challenge.domain.edits import rename_challenge
from challenge.models import Challenge
from challenge.protocol import builtin_protocols, parse_protocol, read_protocol_source
from challenge.ui.charts import Bars, Row
from challenge.ui.forms import errors_on, posted
from challenge.ui.tags.text import say
from challenge.views.forms.challenges import CreateForm, SettingsForm


@administrator_view
def create(request: ChallengeRequest) -> HttpResponse:
    form = CreateForm(posted(request), request.FILES or None)
    if form.is_valid():
        with errors_on(form):
            source, file = form.protocol_text()
            return redirect(create_challenge(form.cleaned_data["name"], source, request.user, file=file))
    names = sorted(builtin_protocols(), key=lambda name: not name.startswith(("humdial", "preference")))
    protocols = [(name, parse_protocol(read_protocol_source(name), check=False)) for name in names]
    groups = {
        _("Listening tests"): [each for each in protocols if each[1].is_listening_test],
        _("Benchmarks for dialogue systems"): [each for each in protocols if not each[1].is_listening_test],
    }
    return render(request, "challenge/create.html", {"form": form, "groups": groups})


@challenge_view(shows_teams=False)
def settings(request: ChallengeRequest, challenge: Challenge) -> HttpResponse:
    form = SettingsForm(posted(request), initial=settings_of(challenge))
    if form.is_valid():
        with errors_on(form), form.saving(challenge, settings_of) as stored:
            save_settings(request, stored, form.cleaned_data)
            return redirect("settings", challenge.slug)
    return render(request, "challenge/settings.html", {"form": form})


def settings_of(challenge: Challenge) -> dict[str, Any]:
    return {
        "name": challenge.name,
        "deadline": deadline_clock(challenge),
        "deadline_zone": challenge.deadline_zone,
        "max_attempts": challenge.max_attempts,
    }


def save_settings(request: ChallengeRequest, challenge: Challenge, values: dict[str, Any]) -> None:
    zone = values["deadline_zone"]
    deadline = deadline_from_clock(values["deadline"], zone) if values["deadline"] else None
    rename_challenge(challenge, values["name"], request.user)
    now_in_time = set_submission_rules(challenge, deadline, zone, values["max_attempts"], request.user)
    messages.success(request, _("Saved."))
    if now_in_time:
        text = _(
            "Late submissions that meet the new deadline: %(count)s. To rank one, open it and accept it as on time."
        )
        messages.warning(request, text % {"count": now_in_time})


@challenge_view(shows_teams=False)
def protocol(request: ChallengeRequest, challenge: Challenge) -> HttpResponse:
    rows = [Row(say(part.title), 100 * part.weight) for part in challenge.protocol.components if part.weight]
    weights = Bars(_("Weights in the final"), rows, digits=0, unit="%")
    return render(request, "challenge/protocol.html", {"protocol": challenge.protocol, "weights": weights})


@challenge_view(shows_teams=False)
def download_protocol(request: ChallengeRequest, challenge: Challenge) -> HttpResponse:
    response = HttpResponse(challenge.protocol_source, content_type="application/toml; charset=utf-8")
    response["Content-Disposition"] = str(content_disposition_header(True, f"{challenge.slug}.toml"))
    return response
