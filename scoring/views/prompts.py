"""Supplying a whole prompt for the judge."""

from django.http import HttpResponse
from django.shortcuts import render
from django.urls import reverse

from challenge.accounts.access import ChallengeRequest, challenge_view
from challenge.models import Challenge
from challenge.ui.forms import errors_on, posted
from judging.domain.supplied_prompts import NOT_FENCED_OFF, prompt_fields, tasks_taking_prompts
from scoring.views.forms.prompts import PromptForm
from scoring.views.protocol import propose_protocol


@challenge_view(shows_teams=False)
def supply_prompt(request: ChallengeRequest, challenge: Challenge) -> HttpResponse:
    form = PromptForm(challenge.protocol, posted(request), request.FILES or None)
    if form.is_valid():
        with errors_on(form):
            source, back = form.edit(challenge.protocol_source), reverse("judge-prompts", args=[challenge.slug])
            return propose_protocol(request, challenge, source, form.cleaned_data["reason"], back=back)
    tasks = tasks_taking_prompts(challenge.protocol)
    context = {
        "form": form,
        "tasks": tasks,
        "fields": list(dict.fromkeys(f"{{{name}}}" for task in tasks for name in prompt_fields(task))),
        "not_fenced_off": NOT_FENCED_OFF,
    }
    return render(request, "judging/judges/supply_prompt.html", context)
