"""Undoing an erratum of either kind, and previewing any of these changes."""

from collections.abc import Callable
from dataclasses import dataclass

from challenge.common.problems import InputError, Message
from challenge.domain.errata import errata_of
from challenge.models import Challenge, Erratum, Response, User
from challenge.protocol import Fault
from scoring.domain.amendments import Amendment, preview_change
from scoring.domain.errata.corrections import undo_correction
from scoring.domain.errata.withdrawals import restore_items


@dataclass(frozen=True)
class Preview:
    errata: list[Erratum]  # those that the change makes or undoes; none of this is saved
    amendment: Amendment
    missing_replies: int  # that it brings into the scores

    @property
    def effects(self) -> list[Message]:
        amendment = self.amendment
        counted = [
            Message("Verdicts that no longer count: %(count)s.", count=amendment.verdicts_out_of_force),
            Message("Earlier verdicts that count again: %(count)s.", count=amendment.verdicts_back_in_force),
            Message("Measurements that no longer count: %(count)s.", count=amendment.measurements_out_of_force),
            Message("Ratings that no longer count: %(count)s.", count=amendment.ratings_out_of_force),
            Message(
                "Replies that a team's package lacks, and that get the penalty: %(count)s.", count=self.missing_replies
            ),
        ]
        return [message for message in counted if message.params["count"]] + amendment.effects_on_figures


def undo_erratum(erratum: Erratum, *, reason: str, by: User | None = None) -> None:
    if erratum.undone_at:
        raise InputError("This change has been undone already.")
    if erratum.kind == Erratum.Kind.CORRECTION:
        undo_correction(erratum, reason=reason, by=by)
    else:
        restore_items(erratum.item.challenge, [erratum.item], reason=reason, by=by)


def preview_errata(challenge: Challenge, change: Callable[[], object]) -> Preview:
    """Makes the change and rolls it back."""
    touched: list[Erratum] = []
    missing = 0

    def make(_: Challenge) -> None:
        nonlocal missing
        before = dict(errata_of(challenge).values_list("pk", "undone_at"))
        withdrawn = list(challenge.items.filter(withdrawn=True).values_list("pk", flat=True))
        change()
        touched.extend(each for each in errata_of(challenge) if before.get(each.pk, True) != each.undone_at)
        restored = Response.objects.filter(item__in=withdrawn, current=True).values_list("faults", flat=True)
        missing = sum(Fault.MISSING in faults for faults in restored)

    amendment = preview_change(challenge, make)
    return Preview(touched, amendment, missing)
