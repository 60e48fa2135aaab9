"""Withdrawing an actor's recordings. The record of their consent stays, and so does their split."""

from django.db import transaction
from django.utils import timezone

from authoring.domain.assemblies import forget_actor
from authoring.domain.emotion_checks import forget_clips
from authoring.domain.take_files import delete_audio_of
from authoring.models import Actor
from challenge.accounts.events import keep_links, lock_event
from challenge.common.problems import Message
from challenge.models import Role, User
from challenge.models.log import log_action
from challenge.storage.consistency import lock


def withdraw_actor(actor: Actor, *, by: User | None) -> Actor:
    """Deletes their takes for good, and frees their parts. If the store fails midway, calling it again finishes."""
    with transaction.atomic():
        lock_event(actor.challenge)
        actor = lock(actor)
        if not actor.withdrawn_at:
            _withdraw(actor, by)
    delete_audio_of(actor)
    return actor


def _withdraw(actor: Actor, by: User | None) -> None:
    actor.withdrawn_at, actor.held_in = timezone.now(), forget_actor(actor)
    forget_clips(actor)
    actor.save(update_fields=["held_in", "withdrawn_at"])
    count, _ = actor.takes.all().delete()
    actor.castings.all().delete()
    for membership in actor.challenge.memberships.filter(user=actor.user_id, role=Role.ACTOR):
        keep_links(membership)
        membership.delete()
    message = Message("Withdrew the recordings of %(name)s. Takes deleted: %(count)s.", name=actor.name, count=count)
    log_action(actor.challenge, by, "actor.withdrawn", message)
