"""The organizer's pages of actors: inviting, casting and withdrawing them."""

from collections import Counter
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.db.models import Count
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from authoring.domain.actors import (
    actors_in_both_splits,
    add_actor,
    consent_wording,
    give_link,
    invite_actor,
    namesakes,
)
from authoring.domain.assemblies import is_in_testset, items_with_voice
from authoring.domain.casting import cast_lines, cast_part, cast_scripts, current_takes, uncast_parts
from authoring.domain.withdrawals import withdraw_actor
from authoring.models import Actor, Split, Take
from authoring.views.forms.actors import ActorsForm, RecastForm
from authoring.views.guards import authoring_view
from challenge.accounts.access import ChallengeRequest
from challenge.accounts.events import latest_links
from challenge.accounts.links import full_url
from challenge.accounts.receipts import run_once
from challenge.models import Challenge, Role
from challenge.ui.forms import errors_as_messages, errors_on, posted

Links = list[tuple[str, str | None]]  # a name, and the path of their new link


@authoring_view
@never_cache
def actors(request: ChallengeRequest, challenge: Challenge) -> HttpResponse:
    form = ActorsForm(posted(request), challenge=challenge)
    if form.is_valid():
        with errors_on(form):
            links = run_once(request, lambda: _invite(request, challenge, **form.cleaned_data))
            return _show_links(request, links) if links else redirect("actors", challenge.slug)
    uncast = Counter((language, Split(split).label) for _script, language, split, *_rest in uncast_parts(challenge))
    context = {
        "form": form,
        "rows": _rows(challenge),
        "uncast": uncast.items(),
        "in_both_splits": actors_in_both_splits(challenge),
        "standard_consent": consent_wording(Actor(challenge=challenge)),
    }
    return render(request, "authoring/actors/actors.html", context)


def _invite(
    request: ChallengeRequest, challenge: Challenge, *, names: list[str], days: int, no_link: bool, **fields: Any
) -> Links:
    added = [add_actor(challenge, name, **fields, by=request.user) for name in names]
    return [] if no_link else [(actor.name, invite_actor(actor, by=request.user, days=days)) for actor in added]


def _show_links(request: ChallengeRequest, links: Links) -> HttpResponse:
    context = {
        "links": [(name, path and full_url(path, request)) for name, path in links],
        "is_https": (settings.HUMDIAL_URL or request.build_absolute_uri("/")).startswith("https://"),
    }
    return render(request, "authoring/actors/links.html", context)


def _rows(challenge: Challenge) -> list[dict[str, Any]]:
    lines = Counter(cast_lines(challenge).values_list("actor_id", flat=True))  # type: ignore[misc]
    counted = current_takes(challenge).order_by().values_list("actor", "state").annotate(Count("pk"))
    takes, links = Counter({(actor, state): count for actor, state, count in counted}), latest_links(challenge)
    return [
        {
            "actor": actor,
            "link": links.get((actor.user_id or 0, Role.ACTOR)),
            "lines": lines[actor.pk],
            **{state: takes[actor.pk, state] for state in Take.State.values},
        }
        for actor in challenge.actors.all()
    ]


@authoring_view
@require_POST
def cast(request: ChallengeRequest, challenge: Challenge) -> HttpResponse:
    count = cast_scripts(challenge, by=request.user, anew="anew" in request.POST)
    messages.info(request, _("Gave parts to actors: %(count)s.") % {"count": count})
    return redirect("actors", challenge.slug)


@authoring_view
def actor(request: ChallengeRequest, challenge: Challenge, actor_id: int) -> HttpResponse:
    actor = get_object_or_404(challenge.actors, pk=actor_id)
    form = RecastForm(posted(request), actor=actor)
    if form.is_valid():
        with errors_on(form):
            part, other = form.cleaned_data["part"], form.cleaned_data["actor"]
            cast_part(part.script, part.speaker, other, by=request.user)
            messages.success(request, _("Gave a part in %(item)s to %(name)s.") % {"item": part.script, "name": other})
            return redirect("actor", challenge.slug, actor.pk)
    others = (each for each in namesakes(challenge, actor.name) if each.challenge != challenge)
    context = {
        "actor": actor,
        "form": form,
        "link": latest_links(challenge).get((actor.user_id or 0, Role.ACTOR)),
        "elsewhere": [each for each in others if not each.withdrawn_at],
    }
    if actor.withdrawn_at:
        context |= {"voiced_items": items_with_voice(actor), "is_in_testset": is_in_testset(actor)}
    return render(request, "authoring/actors/actor.html", context)


@authoring_view
@require_POST
@never_cache
def renew_link(request: ChallengeRequest, challenge: Challenge, actor_id: int) -> HttpResponse:
    actor = get_object_or_404(challenge.actors, pk=actor_id)
    with errors_as_messages(request):
        return _show_links(request, [(actor.name, run_once(request, lambda: give_link(actor, by=request.user)))])
    return redirect("actor", challenge.slug, actor.pk)


@authoring_view
@require_POST
def withdraw(request: ChallengeRequest, challenge: Challenge, actor_id: int) -> HttpResponse:
    with errors_as_messages(request):
        withdraw_actor(get_object_or_404(challenge.actors, pk=actor_id), by=request.user)
    return redirect("actor", challenge.slug, actor_id)
