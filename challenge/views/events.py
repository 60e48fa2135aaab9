"""An event as its organizers see it. The pages are the same from each of its challenges."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _

from challenge.accounts.access import ChallengeRequest, View, challenge_view
from challenge.accounts.links import full_url
from challenge.domain.events.entrants import edit_entrant, listed_entrants, members_of, tracks_entered
from challenge.domain.events.joining import create_event, join_event, plan_joining
from challenge.domain.events.settings import edit_event, tracks_of
from challenge.models import Challenge, Entrant, Event
from challenge.ui.forms import errors_on, posted
from challenge.ui.pagination import page_of
from challenge.views.forms.events import EntrantForm, EventForm, JoinForm, NewEventForm


def event_view(view: Callable[..., HttpResponse]) -> View:
    """A `challenge_view` that also gets the challenge's event. The organizers of one are those of the other."""

    @challenge_view()
    @wraps(view)
    def guarded(request: ChallengeRequest, challenge: Challenge, **arguments: Any) -> HttpResponse:
        if challenge.event is None:
            return redirect("event-join", challenge.slug)
        return view(request, challenge, challenge.event, **arguments)

    return guarded


@challenge_view()
def join(request: ChallengeRequest, challenge: Challenge) -> HttpResponse:
    if challenge.event_id:
        return redirect("event", challenge.slug)
    joins, plan = "event" in request.POST, None
    new = NewEventForm(None if joins else posted(request), initial={"track": challenge.name})
    existing = JoinForm(request.POST if joins else None, user=request.user, initial={"as_track": challenge.name})
    if new.is_valid():
        with errors_on(new):
            create_event(new.cleaned_data["name"], challenge, new.cleaned_data["track"], request.user)
            return redirect("event", challenge.slug)
    if existing.is_valid():
        event, track = existing.cleaned_data["event"], existing.cleaned_data["as_track"]
        with errors_on(existing):
            plan = plan_joining(event, challenge, track, request.user)
            if "shown" in request.POST:
                join_event(event, challenge, track, request.user, shown=request.POST["shown"])
                return redirect("event", challenge.slug)
    if plan:
        return render(request, "challenge/events/preview.html", {"form": existing, "plan": plan, "event": event})
    return render(request, "challenge/events/join.html", {"new": new, "existing": existing})


@event_view
def event_settings(request: ChallengeRequest, challenge: Challenge, event: Event) -> HttpResponse:
    form = EventForm(posted(request), initial={name: getattr(event, name) for name in EventForm.base_fields})
    if form.is_valid():
        with errors_on(form), form.saving(event) as stored:
            edit_event(stored, request.user, **form.cleaned_data)
            messages.success(request, _("Saved."))
            return redirect("event", challenge.slug)
    context = {"form": form, "tracks": tracks_of(event).items(), "url": full_url(event.get_absolute_url(), request)}
    return render(request, "challenge/events/settings.html", context)


@event_view
def entrants(request: ChallengeRequest, challenge: Challenge, event: Event) -> HttpResponse:
    page = page_of(request, listed_entrants(event))
    rows = [(entrant, members_of(entrant)) for entrant in page]
    return render(request, "challenge/events/entrants.html", {"page": page, "rows": rows})


def details_of(entrant: Entrant) -> dict[str, Any]:
    return {"name": entrant.name, "affiliation": entrant.affiliation, "tracks": tracks_entered(entrant)}


@event_view
def entrant_detail(request: ChallengeRequest, challenge: Challenge, event: Event, entrant_id: int) -> HttpResponse:
    entrant = get_object_or_404(listed_entrants(event), pk=entrant_id)
    form = EntrantForm(posted(request), event=event, initial=details_of(entrant))
    if form.is_valid():
        with errors_on(form), form.saving(event, lambda locked: details_of(locked.entrants.get(pk=entrant_id))):
            edit_entrant(entrant, **form.cleaned_data, actor=request.user)
            messages.success(request, _("Saved."))
            return redirect("entrants", challenge.slug)
    context = {"form": form, "entrant": entrant, "members": members_of(entrant)}
    return render(request, "challenge/events/entrant.html", context)
