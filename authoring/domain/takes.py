"""Checking, storing and reviewing takes, whether they come from a browser, a studio or a speech endpoint."""

import hashlib
import io
from collections.abc import Mapping
from typing import IO, Any

import soundfile
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import QuerySet

from authoring.assembly.scripts import BREAK_MARK
from authoring.domain.casting import actor_of, current_takes
from authoring.domain.take_checks import check_audio
from authoring.models import Actor, Line, Take
from challenge.common.problems import InputError, Message
from challenge.jobs.queue import JobSpec, enqueue
from challenge.models import Challenge, User
from challenge.models.log import log_action
from challenge.storage.consistency import lock
from challenge.storage.files import open_intact

MOST_ERRORS = 0.25  # A transcriber makes some of its own.
TRANSCRIBE_JOB = "take.transcribe"


class AcceptedAlready(InputError):
    """The reviewer was quicker than the actor's next take."""


def store_take(
    line: Line,
    data: bytes,
    *,
    source: str,
    file: str = "",
    settings: Mapping[str, Any] | None = None,
    actor: Actor | None = None,
) -> Take:
    """Checks an audio file, and makes it the line's take in place of any earlier one. Errors name `file`.

    The take is by whoever has the part, and is refused if that is not `actor`. The same audio again changes nothing.
    """
    actor, settings = _performer(line, source, actor, file), dict(settings or {})
    hesitates = bool(BREAK_MARK.search(line.text))
    audio = check_audio(data, settings, file=file, trimmed=source != Take.Source.BOOTH, hesitates=hesitates)
    wav = io.BytesIO()  # It is written anew, so that no tag with a name in it is kept.
    soundfile.write(wav, audio.samples, audio.rate, format="WAV", subtype="PCM_24")
    take = Take(line=line, actor=actor, source=source, settings=settings, levels=audio.levels, faults=audio.faults)
    take.sha256 = hashlib.sha256(wav.getbuffer()).hexdigest()
    take.seconds, take.rate = len(audio.samples) / audio.rate, audio.rate
    take.text, take.emotion = line.text, line.emotion
    default_storage.save(take.storage_name, ContentFile(wav.getvalue()))
    try:
        return _replace_take(take, file)
    except InputError:
        if not actor.takes.filter(sha256=take.sha256).exists():  # The actor may have withdrawn meanwhile.
            default_storage.delete(take.storage_name)
        raise


def _performer(line: Line, source: str, expected: Actor | None, file: str) -> Actor:
    actor = actor_of(line)
    if actor is None or expected not in (None, actor) or not Line.objects.filter(pk=line.pk).exists():
        raise InputError("This line is not approved and cast, or it has gone to another actor.", file=file)
    if actor.synthetic != (source == Take.Source.SYNTHETIC):
        raise InputError("A person's part needs a person's take, and a synthetic voice's a synthetic one.", file=file)
    if not actor.synthetic and not actor.consented_at:
        raise InputError("The consent of %(name)s is not on record.", file=file, name=actor.name)
    return actor


@transaction.atomic
def _replace_take(take: Take, file: str) -> Take:
    challenge = lock(take.actor.challenge)
    _performer(take.line, take.source, take.actor, file)
    if earlier := take.line.takes.filter(actor=take.actor, text=take.text, emotion=take.emotion).first():
        if earlier.sha256 == take.sha256:
            return earlier
        if earlier.state == Take.State.ACCEPTED and take.source == Take.Source.BOOTH:
            raise AcceptedAlready("Your earlier take of this line has been accepted, so it stays.")
        take.note = earlier.note
    take.line.takes.all().delete()  # The audio is left to pruning, since a backup may be copying it.
    take.save()
    queue_transcript(challenge, take.pk)
    return take


def queue_transcript(challenge: Challenge, take_id: int) -> None:
    spec = JobSpec(TRANSCRIBE_JOB, str(take_id), queue="speech", pool=TRANSCRIBE_JOB, pool_limit=2)
    enqueue(spec, challenge)


def open_take(take: Take) -> IO[bytes]:
    """A mono WAV file of 24 bits, at the rate at which it was recorded."""
    return open_intact(take.storage_name)


@transaction.atomic
def review_take(take: Take, accept: bool, note: str = "", *, by: User | None) -> None:
    note = note.strip()
    if not accept and not note:
        raise InputError("Say what the actor should do differently.")
    lock(take.actor.challenge)
    decision = {"state": Take.State.ACCEPTED} if accept else {"state": Take.State.AGAIN, "note": note}
    if not Take.objects.filter(pk=take.pk).update(**decision, reviewed_by=by):
        raise InputError("That take has been replaced or withdrawn since you opened it. Nothing was changed.")


def faultless_takes(challenge: Challenge) -> QuerySet[Take]:
    """Those that wait for review and passed every check. A retake that a reviewer asked for needs their ear."""
    return current_takes(challenge).filter(state=Take.State.PENDING, faults=[], error_rate__lte=MOST_ERRORS, note="")


@transaction.atomic
def accept_faultless(challenge: Challenge, *, by: User | None) -> int:
    lock(challenge)
    if count := faultless_takes(challenge).update(state=Take.State.ACCEPTED, reviewed_by=by):
        message = Message("Accepted the takes that passed every check: %(count)s.", count=count)
        log_action(challenge, by, "takes.accepted", message)
    return count
