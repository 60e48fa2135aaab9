"""What every change to a test set does: take the locks, and afterwards tell the log, the studies and the teams."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from django.db import transaction
from django.urls import reverse
from django.utils import timezone

from challenge.common.problems import InputError, Message
from challenge.common.text import storable_text
from challenge.domain.announcements import announce
from challenge.domain.item_names import name_for_teams
from challenge.domain.signals import responses_changed
from challenge.models import Challenge, Erratum, Item, User
from challenge.models.log import log_action, name_item
from challenge.storage.consistency import lock

REASON_CHARACTERS = 2000


@contextmanager
def changing(challenge: Challenge, reason: str) -> Iterator[str]:
    """Gives the checked reason. Teams are locked too, so that no package is made to count halfway through."""
    reason = storable_text(reason).strip()
    if not 0 < len(reason) <= REASON_CHARACTERS:
        raise InputError("Give a reason of at most %(limit)s characters.", limit=REASON_CHARACTERS)
    with transaction.atomic():
        lock(challenge)
        list(challenge.teams.select_for_update(no_key=True))
        yield reason
        responses_changed.send(Challenge, challenge=challenge)


def mark_undone(erratum: Erratum, reason: str, by: User | None) -> None:
    erratum.undo_reason, erratum.undone_by, erratum.undone_at = reason, by, timezone.now()
    erratum.save(update_fields=["undo_reason", "undone_by", "undone_at"])


def make_known(items: Sequence[Item], action: str, subject: Message, reason: str, by: User | None) -> None:
    """Teams learn which items, and neither why nor what changed: both could give a label away."""
    challenge = items[0].challenge
    message = Message("%(what)s %(items)s", what=subject, items=", ".join(map(name_item, items)))
    log_action(challenge, by, action, message, reason, link=reverse("errata", args=[challenge.slug]))
    # In the test set's order, blind names would tell which items share a scenario.
    announce(challenge, subject, "\n".join(sorted(map(name_for_teams, items))), by=by)
