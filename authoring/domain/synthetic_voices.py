"""A speech endpoint voices a pilot. Its voices are actors like any other, and are marked as synthetic."""

import asyncio
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from django.db import transaction

from authoring.assembly.layouts import Timing
from authoring.assembly.scripts import BREAK_MARK
from authoring.domain.actors import active_actors, add_actor
from authoring.domain.casting import cast_lines, cast_scripts, current_takes, uncast_parts
from authoring.domain.takes import review_take, store_take
from authoring.models import Actor, Line, Take
from challenge.common.names import clean_name, fold
from challenge.common.problems import InputError, Problem, Report
from challenge.jobs.queue import JobSpec, Retry, enqueue, progress_reporter, release_connection
from challenge.models import Challenge, Job, User
from challenge.services.http import Rejected, Unavailable, Unreachable
from challenge.storage.consistency import lock
from challenge.storage.encryption import decrypt, encrypt
from driving.adapters.steps import SpeechStep
from driving.interfaces.settings import SystemSettings
from driving.interfaces.speech import Speech

KIND = "takes.synthesise"


@transaction.atomic
def start_voicing(
    challenge: Challenge,
    language: str,
    split: str,
    voices: Sequence[str],
    *,
    url: str,
    model: str,
    key: str = "",
    by: User | None,
) -> Job:
    """Gives the voices the parts that have no actor, and queues their lines that have no take.

    The job's result is {"takes", "problems"}. It holds the key, encrypted, only until it ends.
    """
    SpeechStep(url)
    if SystemSettings(kind="cascade").without_keys(url) != url:
        raise InputError("Leave passwords and keys out of the system's address, and give a key.")
    lock(challenge)
    if challenge.jobs.filter(kind=KIND, state__in=Job.UNFINISHED).exists():
        raise InputError("Lines are being voiced. Wait until that has ended.")
    actors = {voice: _actor_for(challenge, f"{model} {voice} ({language})", language, split, by) for voice in voices}
    cast_scripts(challenge, by=by, actors=actors.values())
    payload = {
        **{"url": url, "model": model, "key": encrypt(key), "place": [language, split]},
        "voices": {str(actor.pk): voice for voice, actor in actors.items()},
    }
    if not _unvoiced(challenge, payload):
        raise InputError("Every approved line of this language and split has another actor, or a take already.")
    return enqueue(JobSpec(KIND, str(challenge.pk), payload, max_attempts=8), challenge)


def voice_lines(job: Job) -> dict[str, Any]:
    """A take with no fault is accepted at once. Another try goes on with the lines that are left."""
    challenge, payload, report = Challenge.objects.get(jobs=job), job.payload, Report()
    lines, show = _unvoiced(challenge, payload), progress_reporter(job)
    step = SpeechStep(payload["url"], payload["model"], decrypt(payload["key"]))
    for done, (line, voice) in enumerate(lines):
        show(done, len(lines))
        name = f"{line.script.item}_{line.number}"
        release_connection()
        try:
            with ThreadPoolExecutor(1) as thread:  # The caller's thread may have an event loop of its own.
                audio = thread.submit(asyncio.run, _speak(step, line, voice)).result()
        except Rejected as error:
            report.add([Problem("warning", error.message, name)])
            continue
        except Unreachable:  # Someone is watching, and has probably mistyped the address.
            raise
        except Unavailable as error:
            raise Retry(error.message, error.retry_after) from error
        try:
            settings = {"model": payload["model"], "voice": voice}
            take = store_take(line, audio, source=Take.Source.SYNTHETIC, file=name, settings=settings)
            if not take.faults:
                review_take(take, True, by=None)
        except InputError as error:
            report.add([Problem("warning", error.message, name)])
    if left := sum([language, split] == payload["place"] for _, language, split, *_ in uncast_parts(challenge)):
        report.warning("Parts that still have no actor: %(count)s. A second speaker needs a second voice.", count=left)
    forget_key(job)
    voiced = current_takes(challenge).filter(actor__in=list(payload["voices"])).count()
    return {"takes": voiced, "problems": report.to_json()}


def forget_key(job: Job) -> None:
    Job.objects.filter(pk=job.pk).update(payload={**job.payload, "key": ""})


def _actor_for(challenge: Challenge, name: str, language: str, split: str, by: User | None) -> Actor:
    voices = active_actors(challenge).filter(synthetic=True, language=language, split=split)
    known = next((actor for actor in voices if fold(actor.name) == fold(clean_name(name))), None)
    return known or add_actor(challenge, name, language, split, by=by, synthetic=True)


def _unvoiced(challenge: Challenge, payload: dict[str, Any]) -> list[tuple[Line, str]]:
    """Each line with its voice. One that a reviewer asked for again is among them."""
    done = current_takes(challenge).exclude(state=Take.State.AGAIN).values("line")
    lines = cast_lines(challenge).exclude(pk__in=done).select_related("script")
    return [(line, voice) for line in lines if (voice := payload["voices"].get(str(line.actor_id)))]  # type: ignore[attr-defined]


async def _speak(step: SpeechStep, line: Line, voice: str) -> bytes:
    """A model cannot be told to hesitate, so the two sides of a [break] are spoken apart."""
    manner = f"Speak with this emotion: {line.emotion}." if line.emotion else ""
    try:
        first, *rest = [await step.speak(part, voice, manner) for part in BREAK_MARK.split(line.text) if part.strip()]
    finally:
        await step.close()
    pause = np.zeros(round(Timing.pause * first.rate), np.float32)
    later = [each for part in rest for each in (pause, part.resampled(first.rate).samples)]
    return Speech(np.concatenate([first.samples, *later]), first.rate).wav()
