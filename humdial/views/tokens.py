from typing import cast

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext_lazy as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from challenge.accounts.receipts import run_once
from challenge.models import User
from challenge.ui.forms import errors_on, posted
from challenge.ui.pagination import page_of
from humdial.domain.tokens import find_token, issue_token, revoke_token
from humdial.models import ApiToken
from humdial.views.forms.tokens import TokenForm


@login_required
@never_cache
def tokens(request: HttpRequest) -> HttpResponse:
    user, secret = cast(User, request.user), None
    form = TokenForm(posted(request))
    if form.is_valid():
        with errors_on(form):
            values = form.cleaned_data
            secret, form = run_once(request, lambda: issue_token(user, **values)), TokenForm()
            if find_token(secret) is None:
                messages.warning(request, _("The token that this page showed no longer works. Nothing was changed."))
                return redirect("tokens")
    page = page_of(request, user.api_tokens.all())
    return render(request, "humdial/api/tokens.html", {"form": form, "secret": secret, "page": page})


@login_required
@require_POST
def revoke(request: HttpRequest, token_id: int) -> HttpResponse:
    revoke_token(get_object_or_404(ApiToken, pk=token_id, user=request.user))
    return redirect("tokens")
