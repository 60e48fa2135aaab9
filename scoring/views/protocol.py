"""Editing a challenge's protocol, with a preview of what the change would do."""

from django.contrib import messages
from django.http import HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext as _

from challenge.accounts.access import ChallengeRequest, challenge_view
from challenge.domain.challenges import replace_protocol
from challenge.models import Challenge
from challenge.ui.forms import errors_on, posted
from scoring.domain.amendments import preview_amendment
from scoring.views.forms.protocol import ProtocolForm, source_of


@challenge_view(shows_teams=False)
def edit_protocol(request: ChallengeRequest, challenge: Challenge) -> HttpResponse:
    """The protocol editor. The buttons of the preview post here too, whichever page proposed the change."""
    form = ProtocolForm(posted(request), initial=source_of(challenge))
    if form.is_valid() and "edit" not in request.POST:
        with errors_on(form):
            form.refuse_if_stale(source_of(challenge))
            source, reason, back = (form.cleaned_data[name] for name in ("source", "reason", "back"))
            if "confirmed" in request.POST:
                return _save(request, challenge, form)
            return propose_protocol(request, challenge, source, reason, back=back)
    return render(request, "scoring/protocol/editor.html", {"form": form})


def propose_protocol(
    request: ChallengeRequest, challenge: Challenge, source: str, reason: str = "", *, back: str = ""
) -> HttpResponse:
    """Saves the text at once if it changes no score and brings no new warning. Otherwise shows the preview.

    Call it inside `errors_on`. `source` is an edit of the text that `challenge` holds, and is refused if someone else
    has changed that text since.
    """
    data = QueryDict(mutable=True)
    data.update(
        {"source": source, "reason": reason, "back": back, "seen": ProtocolForm(initial=source_of(challenge)).seen}
    )
    form = ProtocolForm(data)
    amendment = preview_amendment(challenge, source)
    has_new_warning = any(warning not in challenge.protocol_warnings for warning in amendment.warnings)
    if not amendment.effects and not has_new_warning and form.is_valid():
        return _save(request, challenge, form)
    context = {"form": form, "amendment": amendment, "back": _next_page(challenge, back)}
    return render(request, "scoring/protocol/preview.html", context)


def _save(request: ChallengeRequest, challenge: Challenge, form: ProtocolForm) -> HttpResponse:
    with form.saving(challenge, source_of) as stored:
        had_testset = bool(stored.testset_digest)
        replace_protocol(stored, form.cleaned_data["source"], request.user, form.cleaned_data["reason"])
    messages.success(request, _("The protocol is saved."))
    if had_testset and not stored.testset_digest:
        messages.warning(request, _("The change affects how files are read, so import the test set again."))
    return redirect(_next_page(challenge, form.cleaned_data["back"]))


def _next_page(challenge: Challenge, back: str) -> str:
    is_ours = back.startswith("/") and url_has_allowed_host_and_scheme(back, allowed_hosts=None)
    return back if is_ours else reverse("protocol", args=[challenge.slug])
