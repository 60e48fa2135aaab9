"""Correcting a release's note. The note is sealed in the archive, so a correction stands beside it."""

from django.db import transaction

from challenge.common.problems import InputError, Message
from challenge.models import User
from challenge.models.log import log_action
from challenge.storage.consistency import lock
from scoring.domain.releases.pseudonyms import Pseudonyms
from scoring.models.releases import NOTE_CHARACTERS, Addendum, Release


@transaction.atomic
def add_addendum(release: Release, text: str, *, by: User | None = None) -> Addendum:
    """Sending the latest addendum's text again, as a page reload does, adds nothing."""
    text = text.strip()
    if not 0 < len(text) <= NOTE_CHARACTERS:
        raise InputError("An addendum must have from 1 to %(limit)s characters.", limit=NOTE_CHARACTERS)
    text = Pseudonyms(release.challenge).mask(text)
    lock(release)
    if (last := release.addenda.last()) and last.text == text:
        return last
    message = Message("Added an addendum to release %(number)s.", number=release.number)
    log_action(release.challenge, by, "release.addendum", message, text)
    return release.addenda.create(text=text, created_by=by)
