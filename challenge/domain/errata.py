"""Reading the record of a test set's withdrawals and corrections. `scoring/domain/errata/` makes them."""

from datetime import datetime
from typing import Any

from django.db.models import QuerySet

from challenge.domain.item_names import name_for_teams
from challenge.models import Challenge, Erratum, User
from challenge.models.log import name_item


def errata_of(challenge: Challenge) -> QuerySet[Erratum]:
    return Erratum.objects.filter(item__challenge=challenge).select_related("item", "author", "undone_by")


def describe_erratum(erratum: Erratum) -> dict[str, Any]:
    """As a release's archive holds it."""

    def act(reason: str, author: User | None, time: datetime) -> dict[str, str]:
        return {"reason": reason, "author": str(author or ""), "time": time.isoformat("T", "seconds")}

    return {
        "item": name_item(erratum.item),
        "known_as": name_for_teams(erratum.item),
        "kind": str(erratum.kind),
        "changes": erratum.changes,
        **act(erratum.reason, erratum.author, erratum.created_at),
        "undone": erratum.undone_at and act(erratum.undo_reason, erratum.undone_by, erratum.undone_at),
    }
