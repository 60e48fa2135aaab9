"""An event's public page."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from humdial.domain.event_page import find_event, list_tracks


@require_safe
def event_page(request: HttpRequest, event_slug: str) -> HttpResponse:
    event = find_event(event_slug, request.user)
    context = {"event": event, "tracks": list_tracks(event, request.user).items()}
    return render(request, "humdial/event_page.html", context)
