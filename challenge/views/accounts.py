"""Signing in, and one's own account."""

from http import HTTPStatus
from typing import Any, cast

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login, update_session_auth_hash
from django.contrib.auth.decorators import login_required
from django.contrib.auth.models import update_last_login
from django.contrib.auth.views import LoginView
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import get_language, override
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from challenge.accounts.access import access_to
from challenge.accounts.first_organizer import needs_first_organizer, opens_first_organizer
from challenge.accounts.links import page_language, use_link
from challenge.accounts.sessions import BY_LINK
from challenge.common.problems import InputError, Message
from challenge.models import Role, User
from challenge.ui.forms import posted
from challenge.ui.navigation import landing_url
from challenge.views.forms.accounts import PasswordForm, SignInForm


class SignInView(LoginView):
    form_class = SignInForm
    template_name = "challenge/accounts/sign_in.html"

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        return super().get_context_data(**context, needs_first_organizer=needs_first_organizer())

    def form_valid(self, form: Any) -> HttpResponse:
        self.request.session.pop(BY_LINK, None)
        return super().form_valid(form)

    def form_invalid(self, form: Any) -> HttpResponse:
        response = super().form_invalid(form)
        if form.throttled:
            response.status_code = HTTPStatus.TOO_MANY_REQUESTS
        return response


@require_safe
@never_cache
def enter(request: HttpRequest, token: str) -> HttpResponse:
    """Signs in by a link. It works until it expires, so a chat program's preview does not use it up."""
    try:
        link = use_link(token)
    except InputError as error:
        return refuse_link(request, error.message)
    if request.user == link.user:
        update_last_login(User, link.user)  # Signing in anew would void the CSRF token of the user's other tabs.
    else:
        earlier = str(request.user) if request.user.is_authenticated else None
        login(request, link.user)
        if earlier:
            with override(page_language(link.language) or get_language()):
                text = _("This link signed you in as %(name)s, in place of %(other)s.")
            messages.info(request, text % {"name": link.user, "other": earlier})
    request.session[BY_LINK] = True
    request.session.set_expiry(link.expires_at)
    response = redirect(landing_url(access_to(link.membership.challenge, link.user)) if link.membership else "home")
    if language := page_language(link.language):
        response.set_cookie(settings.LANGUAGE_COOKIE_NAME, language, expires=link.expires_at, samesite="Lax")
    return response


def refuse_link(request: HttpRequest, reason: Message) -> HttpResponse:
    return render(request, "challenge/accounts/bad_link.html", {"reason": reason}, status=HTTPStatus.FORBIDDEN)


@never_cache
def first_organizer(request: HttpRequest, token: str) -> HttpResponse:
    if not opens_first_organizer(token):
        reason = Message(
            "This link works once, for a day. If no account was made with it, restart the server to get a new one."
        )
        return refuse_link(request, reason)
    form = PasswordForm(posted(request), instance=User(is_superuser=True))
    if form.is_valid():
        login(request, form.save())
        return redirect("home")
    return render(request, "challenge/accounts/first_organizer.html", {"form": form})


def may_have_password(user: User) -> bool:
    """Raters and team members have only their links, so that revoking one shuts its holder out for good."""
    return (
        user.has_usable_password()
        or user.is_superuser
        or user.memberships.filter(role__in=[Role.ORGANIZER, Role.AUDITOR]).exists()
    )


@login_required
def account(request: HttpRequest) -> HttpResponse:
    user = User.objects.get(pk=cast(User, request.user).pk)  # A copy, as a refused form leaves its values on it.
    context = {"uses_api": user.is_superuser or user.memberships.exclude(role__in=[Role.RATER, Role.ACTOR]).exists()}
    if not may_have_password(user):
        if request.method == "POST":
            raise PermissionDenied
        return render(request, "challenge/accounts/account.html", context)
    ask_current = user.has_usable_password() and not request.session.get(BY_LINK)
    form = PasswordForm(posted(request), instance=user, ask_current=ask_current)
    if form.is_valid():
        request.user = form.save()
        update_session_auth_hash(request, user)
        if request.session.pop(BY_LINK, False):
            request.session.set_expiry(None)
        messages.success(request, _("Saved. Your sign-in links, API tokens and other sessions have ended."))
        return redirect("account")
    return render(request, "challenge/accounts/account.html", {**context, "form": form})
