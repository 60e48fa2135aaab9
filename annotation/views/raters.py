"""The panel: invitations, links, pauses and hours."""

from collections.abc import Callable
from urllib.parse import urlsplit

from django.contrib import messages
from django.db.models import Count
from django.http import FileResponse, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from annotation.domain.monitoring.hours import daily_hours_sheet, hours_sheet
from annotation.domain.panel import invitations
from annotation.domain.panel.hidden_teams import hide_teams, show_teams
from annotation.domain.panel.invitee_lists import read_saved_list, read_typed_list
from annotation.domain.panel.raters import pause_rater, resume_rater
from annotation.models import Assignment
from annotation.views.forms.panel import InviteForm, NewLinkForm, language_choices
from annotation.views.sheets import serve_sheets
from annotation.views.study_frame import go_back
from challenge.accounts.access import ChallengeRequest, challenge_view
from challenge.accounts.events import latest_links
from challenge.accounts.links import DEFAULT_DAYS, MAX_DAYS, find_link, full_url
from challenge.accounts.receipts import run_once
from challenge.common.problems import InputError
from challenge.common.tables.reader import refuse_large_table
from challenge.common.tables.writer import Sheet, csv_address
from challenge.models import Challenge, Role
from challenge.ui.forms import errors_as_messages, errors_on, posted
from challenge.ui.pagination import page_of


@never_cache
@challenge_view(shows_teams=False)
def panel(request: ChallengeRequest, challenge: Challenge) -> HttpResponse:
    form = InviteForm(challenge, posted(request), request.FILES or None)
    if form.is_valid():
        with errors_on(form):
            invitees, days = _invitees(challenge, form), form.cleaned_data["days"]
            return _show_links(
                request, lambda: invitations.invite_raters(challenge, invitees, by=request.user, days=days)
            )

    page = page_of(request, challenge.raters.filter(crowd=None).order_by("language", "pk"))
    rated = Assignment.objects.filter(rater__in=list(page), state=Assignment.State.DONE)
    clips = dict(rated.values_list("rater").annotate(Count("pk")))
    latest = latest_links(challenge)
    context = {
        "form": form,
        "default_days": DEFAULT_DAYS,
        "max_days": MAX_DAYS,
        "page": page,
        "rows": [(rater, latest.get((rater.user_id or 0, Role.RATER)), clips.get(rater.pk, 0)) for rater in page],
        "languages": language_choices(challenge),
        "crowds": challenge.studies.exclude(crowd=None),
        "shareable": invitations.raters_to_share(challenge) if challenge.event_id else [],
        "own_rater": challenge.raters.filter(user=request.user).first(),
    }
    return render(request, "annotation/panel/raters.html", context)


def _invitees(challenge: Challenge, form: InviteForm) -> list[invitations.Invitee]:
    typed, language, file = (form.cleaned_data[name] for name in ("names", "language", "file"))
    codes = challenge.protocol.languages
    invitees = read_typed_list(typed, language, codes) if typed else []
    if file is None:
        return invitees
    refuse_large_table(file.size, file.name)
    data = file.read()
    file.seek(0)  # Its content tells a reload from another list.
    return read_saved_list(data, file.name, language, codes) + invitees


def _show_links(request: ChallengeRequest, make: Callable[[], list[invitations.Invitation]]) -> HttpResponse:
    """Shows the new links, again after a reload. Their CSV is in the page, since only hashes are stored."""
    challenge = request.access.challenge
    made = run_once(request, lambda: [[str(each.rater.pk), each.path] for each in make()])
    raters = {str(rater.pk): rater for rater in challenge.raters.all()}
    links = [
        (raters[key], full_url(path, request))
        for key, path in made
        if key in raters and (link := find_link(path)) and link.state == "valid"
    ]
    if len(links) < len(made):
        messages.warning(request, _("Links that have since expired or been revoked or replaced are not shown."))
    if not links:
        return redirect("raters", challenge.slug)
    sheet = Sheet("Links", ["name", "language", "link"], [[rater.name, rater.language, url] for rater, url in links])
    is_local = urlsplit(links[0][1]).hostname in ("localhost", "127.0.0.1", "::1")
    return render(
        request, "annotation/panel/links.html", {"links": links, "csv": csv_address(sheet), "is_local": is_local}
    )


@never_cache
@challenge_view(shows_teams=False)
@require_POST
def renew_link(request: ChallengeRequest, challenge: Challenge, rater_id: int) -> HttpResponse:
    rater = get_object_or_404(challenge.raters, pk=rater_id)
    form = NewLinkForm(request.POST)
    with errors_as_messages(request):
        if not form.is_valid():
            raise InputError("A link can last from 1 to %(limit)s days.", limit=MAX_DAYS)
        earlier = latest_links(challenge).get((rater.user_id or 0, Role.RATER))
        days = form.cleaned_data["days"] or (earlier.days if earlier else DEFAULT_DAYS)
        return _show_links(request, lambda: [invitations.give_link(rater, by=request.user, days=days)])
    return redirect("raters", challenge.slug)


@challenge_view(shows_teams=False)
@require_POST
def revoke(request: ChallengeRequest, challenge: Challenge, rater_id: int) -> HttpResponse:
    rater = get_object_or_404(challenge.raters, pk=rater_id)
    invitations.revoke_link(rater, by=request.user)
    messages.success(request, _("The link of %(name)s no longer works.") % {"name": rater.name})
    return go_back(request, "raters")


@challenge_view(shows_teams=False)
@require_POST
def remove(request: ChallengeRequest, challenge: Challenge, rater_id: int) -> HttpResponse:
    rater = get_object_or_404(challenge.raters, pk=rater_id)
    with errors_as_messages(request):
        invitations.remove_rater(rater, by=request.user)
        messages.success(request, _("%(name)s was removed.") % {"name": rater.name})
    return redirect("raters", challenge.slug)


@challenge_view(shows_teams=False)
@require_POST
def pause(request: ChallengeRequest, challenge: Challenge, rater_id: int) -> HttpResponse:
    rater = get_object_or_404(challenge.raters, pk=rater_id)
    with errors_as_messages(request):
        pause_rater(rater, by=request.user)
        text = _("%(name)s is paused. Their ratings still count, and the clips they held go to others.")
        messages.success(request, text % {"name": rater.name})
    return go_back(request, "rater", rater.pk)


@challenge_view(shows_teams=False)
@require_POST
def resume(request: ChallengeRequest, challenge: Challenge, rater_id: int) -> HttpResponse:
    rater = get_object_or_404(challenge.raters, pk=rater_id)
    with errors_as_messages(request):
        resume_rater(rater, by=request.user)
        if rater.link_revoked:
            text = _("The pause of %(name)s is undone. Their link is still revoked, so they need a new one.")
        else:
            text = _("%(name)s can go on rating.")
        messages.success(request, text % {"name": rater.name})
    return go_back(request, "rater", rater.pk)


@challenge_view(shows_teams=False)
@require_POST
def share(request: ChallengeRequest, challenge: Challenge) -> HttpResponse:
    with errors_as_messages(request):
        ids = [int(each) for each in request.POST.getlist("rater") if each.isdecimal() and len(each) < 20]
        invitations.share_raters(challenge, ids, by=request.user)
        messages.success(request, _("Added. The links that they have open this challenge too."))
    return redirect("raters", challenge.slug)


@challenge_view(shows_teams=False)
@require_POST
def join(request: ChallengeRequest, challenge: Challenge) -> HttpResponse:
    with errors_as_messages(request):
        invitations.join_panel(challenge, request.user, request.POST.get("language", ""))
        if request.POST.get("hide"):
            hide_teams(challenge, request.user)
        messages.success(request, _("You are on the panel. Choose “Rate clips” in the menu to begin."))
    return redirect("raters", challenge.slug)


@challenge_view(shows_teams=False)
@require_POST
def set_hiding(request: ChallengeRequest, challenge: Challenge) -> HttpResponse:
    (hide_teams if request.POST.get("hide") else show_teams)(challenge, request.user)
    return go_back(request, "raters")


@challenge_view(shows_teams=False)
def hours(request: ChallengeRequest, challenge: Challenge, suffix: str) -> FileResponse:
    """A workbook has both sheets, and `?by=day` puts the days first, which makes them the CSV file's."""
    sheets = [hours_sheet(challenge), daily_hours_sheet(challenge)]
    if request.GET.get("by") == "day":
        return serve_sheets(sheets[::-1], f"{challenge.slug}-hours-by-day", suffix)
    return serve_sheets(sheets, f"{challenge.slug}-hours", suffix)
