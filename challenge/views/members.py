"""The page of a challenge's members. Raters have their own, with their work."""

from typing import Any

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import HASH_SESSION_KEY
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from challenge.accounts.access import ChallengeRequest, challenge_view
from challenge.accounts.events import latest_links
from challenge.accounts.links import DEFAULT_DAYS, MAX_DAYS, find_link, full_url, revoke_links
from challenge.accounts.members import add_account, add_member, remove_member
from challenge.accounts.receipts import run_once
from challenge.accounts.sessions import BY_LINK
from challenge.common.problems import InputError
from challenge.domain.mail import send_link
from challenge.models import Challenge, Membership, Role
from challenge.ui.forms import errors_as_messages, errors_on, posted
from challenge.ui.pagination import page_of
from challenge.views.forms.accounts import LinkForm, MemberForm


@challenge_view()
@never_cache
def members(request: ChallengeRequest, challenge: Challenge) -> HttpResponse:
    form = MemberForm(posted(request), challenge=challenge, initial={"team": request.GET.get("team")})
    if form.is_valid():
        with errors_on(form), transaction.atomic():
            return invite(request, challenge, **form.cleaned_data)
    listed = challenge.memberships.exclude(role=Role.RATER).select_related("user", "team")
    page = page_of(request, listed.order_by("role", "team__name", "id"))
    links = latest_links(challenge)
    rows = [(membership, links.get((membership.user_id, membership.role))) for membership in page]
    return render(
        request,
        "challenge/accounts/members.html",
        {"form": form, "page": page, "rows": rows, "default_days": DEFAULT_DAYS, "max_days": MAX_DAYS},
    )


def invite(
    request: ChallengeRequest,
    challenge: Challenge,
    *,
    has_account: bool,
    days: int,
    name: str,
    email: str,
    **place: Any,
) -> HttpResponse:
    if has_account:
        added = add_account(challenge, name, **place, by=request.user)
        person = {"name": added.membership.user}
        messages.success(request, _("%(name)s will find this challenge after signing in.") % person)
        if added.ended_links:
            text = _("The sign-in link of %(name)s has ended, because its maker does not organize this challenge.")
            messages.warning(request, text % person)
        if added.ended_sessions:
            text = _("Tell %(name)s that their sessions and API tokens have ended too. Their password still works.")
            messages.warning(request, text % person)
        return redirect("members", challenge.slug)
    by = request.user
    path = run_once(
        request, lambda: send_link(add_member(challenge, name, **place, email=email, by=by), by=by, days=days)
    )
    return show_link(request, challenge, path)


def show_link(request: ChallengeRequest, challenge: Challenge, path: str) -> HttpResponse:
    """Shows a new link. A reload comes here too, perhaps long after the link was made."""
    link = find_link(path)
    if link is None or link.state != "valid":
        messages.warning(request, _("The link that this page showed no longer works. Nothing was changed."))
        return redirect("members", challenge.slug)
    context = {"membership": link.membership, "link": link, "url": full_url(path, request)}
    context["mailed_to"] = link.user.email if settings.HUMDIAL_SENDS_MAIL else ""
    return render(request, "challenge/accounts/new_link.html", context)


def find_member(challenge: Challenge, number: int) -> Membership:
    return get_object_or_404(challenge.memberships.exclude(role=Role.RATER), pk=number)


@challenge_view()
@require_POST
@never_cache
def renew_link(request: ChallengeRequest, challenge: Challenge, membership_id: int) -> HttpResponse:
    membership = find_member(challenge, membership_id)
    form = LinkForm(request.POST)
    with errors_as_messages(request):
        if not form.is_valid():
            raise InputError("A link can last from 1 to %(limit)s days.", limit=MAX_DAYS)
        days = form.cleaned_data["days"] or DEFAULT_DAYS
        return show_link(request, challenge, run_once(request, lambda: replace_link(request, membership, days)))
    return redirect("members", challenge.slug)


def replace_link(request: ChallengeRequest, membership: Membership, days: int) -> str:
    """Makes a new link. Someone who replaces their own keeps their session, in case the answer is lost."""
    path = send_link(membership, by=request.user, days=days)
    if membership.user == request.user:
        request.session[HASH_SESSION_KEY] = membership.user.get_session_auth_hash()
        if request.session.get(BY_LINK):
            request.session.set_expiry(membership.links.latest("pk").expires_at)
        request.session.save()
    return path


@challenge_view()
@require_POST
def revoke_link(request: ChallengeRequest, challenge: Challenge, membership_id: int) -> HttpResponse:
    membership = find_member(challenge, membership_id)
    with errors_as_messages(request):
        revoke_links(membership, by=request.user)
        messages.success(request, _("The link of %(name)s no longer works.") % {"name": membership.user})
    return redirect("members", challenge.slug)


@challenge_view()
@require_POST
def remove(request: ChallengeRequest, challenge: Challenge, membership_id: int) -> HttpResponse:
    membership = find_member(challenge, membership_id)
    with errors_as_messages(request):
        remove_member(membership, by=request.user)
        messages.success(request, _("%(name)s was removed.") % {"name": membership.user})
    return redirect("members", challenge.slug)
