"""Signing a team up, and the organizers' queue of those that did."""

from http import HTTPStatus

from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import get_language
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from challenge.accounts.access import ChallengeRequest
from challenge.accounts.links import MAX_DAYS, find_link, full_url
from challenge.accounts.receipts import run_once
from challenge.accounts.throttling import admit_sign_up
from challenge.common.problems import InputError
from challenge.common.tables.reader import refuse_large_table
from challenge.common.tables.writer import Sheet, csv_address
from challenge.domain.events.registrations import Application, approve, decline, import_teams, rules_digest, sign_up
from challenge.domain.events.settings import tracks_of
from challenge.domain.events.team_lists import read_team_list
from challenge.models import Challenge, Event, Registration
from challenge.ui.forms import errors_as_messages, errors_on, posted
from challenge.ui.pagination import page_of
from challenge.views.events import event_view
from challenge.views.forms.events import ApprovalForm, DeclineForm, SignUpForm, TeamListForm


@never_cache
def sign_up_team(request: HttpRequest, event_slug: str) -> HttpResponse:
    event = get_object_or_404(Event, slug=event_slug, is_public=True)
    form = SignUpForm(posted(request), event=event)
    context = {"event": event, "form": form, "rules_digest": rules_digest(event)}
    if form.is_valid():
        if not admit_sign_up(request.META.get("REMOTE_ADDR", "")):
            form.add_error(None, _("Too many sign-ups from your network. Wait 15 minutes, and send this again."))
            return render(request, "challenge/events/sign_up.html", context, status=HTTPStatus.TOO_MANY_REQUESTS)
        details = {name: form.cleaned_data[name] for name in ("name", "affiliation", "members", "tracks")}
        with errors_on(form):
            application = Application(**details, language=get_language() or "")
            registration = sign_up(event, application, shown_rules=request.POST.get("rules_digest"))
            context = {"event": event, "registration": registration, "sends_mail": settings.HUMDIAL_SENDS_MAIL}
            return render(request, "challenge/events/signed_up.html", context)
    return render(request, "challenge/events/sign_up.html", context)


@event_view
def registrations(request: ChallengeRequest, challenge: Challenge, event: Event) -> HttpResponse:
    form = TeamListForm(posted(request), request.FILES or None)
    if form.is_valid():
        file = form.cleaned_data["file"]
        with errors_on(form):
            refuse_large_table(file.size, file.name)
            made = import_teams(event, read_team_list(file.read(), file.name, list(tracks_of(event))), by=request.user)
            text = _("Teams imported: %(count)s. Check them below, and approve them.")
            messages.success(request, text % {"count": len(made)})
            return redirect("registrations", challenge.slug)
    context = {
        "form": form,
        "approval": ApprovalForm(event=event),
        "waiting": event.registrations.filter(state=Registration.State.PENDING).defer("accepted_rules"),
        "page": page_of(request, event.registrations.exclude(state=Registration.State.PENDING).order_by("-id")),
        "sends_mail": settings.HUMDIAL_SENDS_MAIL,
    }
    return render(request, "challenge/events/registrations.html", context)


@event_view
def registration_detail(
    request: ChallengeRequest, challenge: Challenge, event: Event, registration_id: int
) -> HttpResponse:
    registration = get_object_or_404(event.registrations, pk=registration_id)
    form = DeclineForm(posted(request))
    if form.is_valid():
        with errors_on(form):
            decline(registration, form.cleaned_data["reason"], by=request.user)
            return redirect("registrations", challenge.slug)
    return render(request, "challenge/events/registration.html", {"registration": registration, "form": form})


@never_cache
@event_view
@require_POST
def approve_teams(request: ChallengeRequest, challenge: Challenge, event: Event) -> HttpResponse:
    """“Approve all” names those that the page showed, so that nobody who signed up since is approved unseen."""
    data = request.POST.copy()
    data.setlist("registration", data.get("chosen", "").split())
    form = ApprovalForm(data, event=event)
    with errors_as_messages(request):
        if not form.is_valid():
            raise InputError("Choose a registration, and from 1 to %(limit)s days for its links.", limit=MAX_DAYS)
        ids, days = form.cleaned_data["registration"], form.cleaned_data["days"]
        return show_links(request, event, run_once(request, lambda: approve(event, ids, by=request.user, days=days)))
    return redirect("registrations", challenge.slug)


def show_links(request: ChallengeRequest, event: Event, paths: list[str]) -> HttpResponse:
    """Their CSV is in the page, since only hashes are stored."""
    rows = [
        [str(link.membership.team), str(link.user), link.user.email, full_url(path, request)]
        for path in paths
        if (link := find_link(path)) and link.membership and link.state == "valid"
    ]
    if not rows:
        raise InputError("These registrations were decided already. Nothing was changed.")
    if len(rows) < len(paths):
        messages.warning(request, _("Links that have since expired or been revoked or replaced are not shown."))
    sheet = Sheet("Links", ["team", "name", "email", "link"], rows)
    context = {"rows": rows, "csv": csv_address(sheet), "sends_mail": settings.HUMDIAL_SENDS_MAIL}
    return render(request, "challenge/events/links.html", context)
