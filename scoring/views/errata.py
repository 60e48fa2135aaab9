"""One item of the test set, and the withdrawals and corrections. Each change shows its effect before it is made."""

from collections.abc import Callable

from django.contrib import messages
from django.forms import Form
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _

from challenge.accounts.access import ChallengeRequest, challenge_view
from challenge.domain.errata import errata_of
from challenge.domain.item_names import find_items, name_for_teams
from challenge.models import Challenge, Erratum, Item
from challenge.models.log import name_item
from challenge.readers.corrections import fields_of
from challenge.ui.forms import errors_on, posted
from challenge.ui.pagination import page_of
from scoring.domain.errata.changes import preview_errata, undo_erratum
from scoring.domain.errata.corrections import correct_item
from scoring.domain.errata.withdrawals import withdraw_items
from scoring.views.forms.errata import CorrectionForm, ErratumForm, WithdrawalForm


@challenge_view(shows_teams=False)
def errata(request: ChallengeRequest, challenge: Challenge) -> HttpResponse:
    form = WithdrawalForm(posted(request), initial={"items": request.GET.get("item", "")})

    def withdraw() -> None:
        items = find_items(challenge, form.cleaned_data["items"].splitlines())
        withdraw_items(challenge, items, reason=form.cleaned_data["reason"], by=request.user)

    if answer := _preview_or_make(request, challenge, form, withdraw, _("Withdraw the items")):
        return answer
    page = page_of(request, errata_of(challenge).reverse())
    return render(request, "scoring/errata/errata.html", {"form": form, "page": page, "rows": list(map(_row, page))})


@challenge_view(shows_teams=False)
def item(request: ChallengeRequest, challenge: Challenge, item_id: int) -> HttpResponse:
    shown = get_object_or_404(challenge.items, pk=item_id)
    form = CorrectionForm(posted(request), shown)

    def correct() -> None:
        correct_item(shown, form.values(), reason=form.cleaned_data["reason"], by=request.user)

    if answer := _preview_or_make(request, challenge, form, correct, _("Correct the item")):
        return answer
    context = {
        "item": shown,
        "name": name_item(shown),
        "known_as": name_for_teams(shown),
        "recordings": _recordings(shown),
        "form": form,
        "rows": list(map(_row, errata_of(challenge).filter(item=shown).reverse())),
    }
    return render(request, "scoring/errata/item.html", context)


@challenge_view(shows_teams=False)
def undo(request: ChallengeRequest, challenge: Challenge, erratum_id: int) -> HttpResponse:
    erratum, form = get_object_or_404(errata_of(challenge), pk=erratum_id), ErratumForm(posted(request))

    def change() -> None:
        undo_erratum(errata_of(challenge).get(pk=erratum_id), reason=form.cleaned_data["reason"], by=request.user)

    if answer := _preview_or_make(request, challenge, form, change, _("Undo the change")):
        return answer
    return render(request, "scoring/errata/undo.html", {"form": form, "rows": [_row(erratum)], "hides_undo": True})


def _preview_or_make(
    request: ChallengeRequest, challenge: Challenge, form: Form, change: Callable[[], None], action: str
) -> HttpResponse | None:
    """None means that the form is to be shown."""
    if form.is_valid() and "edit" not in request.POST:
        with errors_on(form):
            if "confirmed" in request.POST:
                change()
                messages.success(request, _("The test set is changed, and the teams have been told."))
                return redirect("errata", challenge.slug)
            preview = preview_errata(challenge, change)
            context = {"form": form, "preview": preview, "action": action, "rows": list(map(_row, preview.errata))}
            return render(request, "scoring/errata/preview.html", {**context, "hides_undo": True})
    return None


def _row(erratum: Erratum) -> dict[str, object]:
    fields = fields_of(erratum.item.to_data())
    changes = [{**change, "title": fields[change["field"]].title} for change in erratum.changes]
    return {"erratum": erratum, "name": name_item(erratum.item), "changes": changes}


def _recordings(shown: Item) -> list[tuple[str, str]]:
    """Each role with its title, in the order of speaking."""
    titles = {
        f"turn{index}": _("Turn %(number)s") % {"number": index + 1}
        for index in range(len(shown.content.get("turns", [])))
    }
    titles |= {"input": _("With the event"), "clean_input": _("Without the event")}
    return [(role, titles.get(role, role)) for role in {**titles, **shown.audio} if role in shown.audio]
