"""Creating a challenge, and changing its protocol."""

import hashlib
from itertools import count

from django.db import transaction
from django.utils.text import slugify

from challenge.common.names import clean_name, find_named, fold
from challenge.common.problems import InputError, Message
from challenge.domain.changes import describe_protocol_changes, with_changes
from challenge.domain.signals import responses_changed
from challenge.models import Challenge, Event, Membership, Response, Role, User
from challenge.models.log import log_action
from challenge.protocol import Protocol, parse_protocol
from challenge.readers.intake import reader_for
from challenge.storage.consistency import lock

INPUTS_PACKED = "inputs.packed"  # the logged action


def create_challenge(
    name: str, protocol_source: str, actor: User | None = None, *, file: str = "", simulated: bool = False
) -> Challenge:
    """`file` names the protocol in error messages."""
    name = clean_name(name)
    parse_protocol(protocol_source, file)
    with transaction.atomic():
        refuse_taken_name(name)
        challenge = Challenge.objects.create(
            name=name, slug=free_slug(name, Challenge), protocol_source=protocol_source, simulated=simulated
        )
        if actor:
            Membership.objects.create(challenge=challenge, user=actor, role=Role.ORGANIZER)
        log_action(challenge, actor, "challenge.created", Message("Created the challenge."))
    return challenge


def refuse_taken_name(name: str, own: Challenge | None = None) -> None:
    if any(fold(other.name) == fold(name) for other in Challenge.objects.only("name") if other != own):
        raise InputError("A challenge named “%(name)s” exists already.", name=name)


def free_slug(name: str, model: type[Challenge] | type[Event]) -> str:
    stem = slugify(name)[:60] or f"{model._meta.model_name}-{hashlib.sha256(name.encode()).hexdigest()[:6]}"
    slugs = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
    return next(slug for slug in slugs if not model.objects.filter(slug=slug).exists())


def find_challenge(name: str) -> Challenge:
    """By its name, or by the short name in its address."""
    challenge = find_named(name, Challenge.objects.all()) or Challenge.objects.filter(slug=name).first()
    if challenge:
        return challenge
    if known := ", ".join(Challenge.objects.values_list("slug", flat=True)):
        raise InputError("There is no challenge named “%(name)s”. There are: %(known)s.", name=name, known=known)
    raise InputError("There is no challenge named “%(name)s”. Make one with “humdial create”.", name=name)


def teams_may_have_inputs(challenge: Challenge) -> bool:
    return challenge.log.filter(action=INPUTS_PACKED).exists()


def replace_protocol(
    challenge: Challenge, source: str, actor: User | None = None, reason: str = "", *, file: str = ""
) -> None:
    """Wording, weights and scoring options may always change. Anything that imported data depends on may not."""
    new = parse_protocol(source, file)
    with transaction.atomic():
        stored = lock(challenge)
        if source == stored.protocol_source:
            return
        challenge.testset_digest = stored.testset_digest
        has_responses = Response.objects.filter(team__challenge=challenge).exists()
        if reader_for(new).layout() != reader_for(stored.protocol).layout():
            if has_responses:
                raise InputError(
                    "Submissions are imported, so the languages, the tasks and how files are read cannot change. "
                    "Create a new challenge for that."
                )
            if teams_may_have_inputs(challenge) and challenge.items.exclude(secrets={}).exists():
                raise InputError(
                    "Teams may have the blind test set, and this change would draw its names anew. "
                    "Create a new challenge for that."
                )
            challenge.items.all().delete()
            challenge.testset_digest = ""
        if has_responses:
            _refuse_changed_scales(stored.protocol, new)
        challenge.protocol_source = source
        challenge.save(update_fields=["protocol_source", "testset_digest"])
        changes = describe_protocol_changes(stored.protocol_source, source)
        message = with_changes(Message("Changed the protocol."), changes)
        log_action(challenge, actor, "protocol.changed", message, reason)
        responses_changed.send(Challenge, challenge=challenge)


def _refuse_changed_scales(old: Protocol, new: Protocol) -> None:
    scales = {dimension.key: dimension.values for dimension in new.dimensions}
    for dimension in old.dimensions:
        if scales.get(dimension.key) != dimension.values:
            raise InputError("Submissions are imported, so “%(key)s” must stay, on the same scale.", key=dimension.key)
