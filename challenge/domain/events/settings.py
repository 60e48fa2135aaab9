"""An event's name, its public page, its tracks and its log."""

from django.db import transaction

from challenge.common.names import clean_name, find_named, fold
from challenge.common.problems import InputError, Message
from challenge.domain.changes import Label, describe_changes, with_changes
from challenge.models import Challenge, Event, User
from challenge.models.log import log_action
from challenge.storage.consistency import lock

TEXT_CHARACTERS = 20_000
EDITABLE = {
    "name": Message("Name"),
    "description": Message("Description"),
    "rules": Message("Rules"),
    "is_public": Message("Show the public page"),
    "registration_open": Message("Teams can sign up"),
}


def log_event(event: Event, actor: User | None, action: str, message: Message, reason: str = "") -> None:
    """Each challenge's log has to be whole by itself."""
    for challenge in event.challenges.all():
        log_action(challenge, actor, action, message, reason)


def refuse_taken_name(name: str, own: Event | None = None) -> None:
    if any(fold(other.name) == fold(name) for other in Event.objects.only("name") if other != own):
        raise InputError("An event named “%(name)s” exists already.", name=name)


@transaction.atomic
def edit_event(event: Event, actor: User | None = None, **values: str | bool) -> Event:
    """The address stays, so that links which people hold keep working."""
    event = lock(event)
    old = _details_of(event)
    for key in EDITABLE.keys() & values.keys():
        value = values[key]
        setattr(event, key, value.replace("\r\n", "\n") if isinstance(value, str) else value)
    event.name = clean_name(event.name)
    refuse_taken_name(event.name, event)
    if event.registration_open and not (event.is_public and event.rules.strip()):
        raise InputError("Teams sign up on the public page and accept the rules. Write the rules, and show the page.")
    if (new := _details_of(event)) != old:
        event.save()
        log_event(event, actor, "event.edited", with_changes(Message("Changed the event."), describe_changes(old, new)))
    return event


def _details_of(event: Event) -> dict[Label, object]:
    return {label: getattr(event, key) for key, label in EDITABLE.items()}


def tracks_of(event: Event) -> dict[str, list[Challenge]]:
    tracks: dict[str, list[Challenge]] = {}
    for challenge in event.challenges.all():
        tracks.setdefault(challenge.track, []).append(challenge)
    return tracks


def find_tracks(names: list[str], known: list[str]) -> list[str]:
    """The named tracks as the event spells them, in its order."""
    for name in names:
        if not find_named(name, known):
            raise InputError("“%(name)s” is not one of: %(known)s", name=name[:200], known=", ".join(known))
    if not names:
        raise InputError("Choose at least one track: %(known)s.", known=", ".join(known))
    return [track for track in known if fold(track) in map(fold, names)]
