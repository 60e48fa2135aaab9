"""Announcements as organizers write them, and as a team reads them."""

from django.conf import settings
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from challenge.accounts.access import ChallengeRequest, challenge_view
from challenge.accounts.receipts import run_once
from challenge.domain.announcements import announcements_for, announcements_in, post_announcement, remove_announcement
from challenge.domain.mail import read_outbox
from challenge.models import Challenge, Role
from challenge.ui.forms import errors_on, posted
from challenge.ui.pagination import page_of
from challenge.views.forms.events import AnnouncementForm


@challenge_view()
def announcements(request: ChallengeRequest, challenge: Challenge) -> HttpResponse:
    form = AnnouncementForm(posted(request), challenge=challenge)
    if form.is_valid():
        to, subject, body = (form.cleaned_data[name] for name in ("to", "subject", "body"))
        team = get_object_or_404(challenge.teams, pk=to) if to.isdecimal() else None
        with errors_on(form):
            run_once(
                request,
                lambda: (
                    post_announcement(
                        challenge, subject, body, team=team, whole_event=to == "event", by=request.user
                    ).pk
                ),
            )
            messages.success(request, _("Announced."))
            return redirect("announcements", challenge.slug)
    context = {
        "form": form,
        "page": page_of(request, announcements_in(challenge).select_related("team", "author"), 20),
        "outbox": read_outbox(challenge),
        "sends_mail": settings.HUMDIAL_SENDS_MAIL,
    }
    return render(request, "challenge/announcements/manage.html", context)


@challenge_view()
@require_POST
def remove(request: ChallengeRequest, challenge: Challenge, announcement_id: int) -> HttpResponse:
    remove_announcement(get_object_or_404(announcements_in(challenge), pk=announcement_id), by=request.user)
    return redirect("announcements", challenge.slug)


@challenge_view(Role.TEAM)
@require_safe
def own_announcements(request: ChallengeRequest, challenge: Challenge) -> HttpResponse:
    page = page_of(request, announcements_for(challenge, request.access.team_id), 20)
    return render(request, "challenge/announcements/own.html", {"page": page})
