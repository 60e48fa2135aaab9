"""Testing a system before it is driven: it hears one spoken question, and its reply is kept to be played."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from importlib.resources import files
from time import monotonic
from typing import Any

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import transaction

from challenge.common.problems import InputError, Message
from challenge.common.text import digest_of, storable_text
from challenge.jobs.queue import DRIVE_QUEUE, JobSpec, enqueue, release_connection
from challenge.models import Job
from challenge.storage.consistency import lock
from driving.domain.systems import adapter_of, reply_audio_name, settings_of
from driving.interfaces.speech import Speech
from driving.interfaces.turns import Reply, Turn, TurnSystem
from driving.models import Drive, LiveSystem

QUESTION = "Could you explain how to bake a simple loaf of bread?"  # the words of question.ogg


@dataclass(frozen=True)
class SystemTest:
    job: Job
    outdated: bool  # The system's settings have changed since.

    @property
    def running(self) -> bool:
        return not self.job.finished

    @property
    def error(self) -> Message | None:
        return self.job.report.problems[0].message if self.job.state == Job.State.FAILED else None

    @property
    def reply(self) -> dict[str, Any] | None:
        """Its "text", the "seconds" of its speech, and the seconds that it "took"."""
        reply: dict[str, Any] | None = self.job.result
        return reply


def start_test(system: LiveSystem) -> SystemTest:
    """Queues a test, or returns the one that is under way."""
    if system.is_command:
        raise InputError("A command is tested by driving it.")
    with transaction.atomic():
        system = lock(system)
        if system.drives.filter(state=Drive.State.RUNNING).exists():
            raise InputError("This system is being driven, and a test would disturb it.")
        setup = _setup(system)
        payload = {"system": system.pk, "setup": setup}
        spec = JobSpec("system.test", f"{system.pk}/{setup}", payload, DRIVE_QUEUE, system.pool, 1, max_attempts=1)
        job = system.test = enqueue(spec)
        system.save(update_fields=["test"])
    return SystemTest(job, outdated=False)


def last_test(system: LiveSystem) -> SystemTest | None:
    return SystemTest(system.test, system.test.payload["setup"] != _setup(system)) if system.test else None


def run_test(job: Job) -> dict[str, Any] | None:
    """Someone is watching, so a failure is shown at once and not tried again."""
    system = LiveSystem.objects.filter(pk=job.payload["system"], test=job).first()
    if system is None:
        return None
    adapter = adapter_of(system)
    assert isinstance(adapter, TurnSystem)
    question = Speech.from_file(files("driving.domain").joinpath("question.ogg").read_bytes())
    release_connection()
    began = monotonic()
    with ThreadPoolExecutor(1) as thread:  # The caller's thread may have an event loop of its own.
        reply = thread.submit(asyncio.run, _ask(adapter, question)).result()
    took = monotonic() - began
    spoke = reply.speech is not None and bool(reply.speech.samples.any())
    if reply.speech and spoke:
        default_storage.save(reply_audio_name(system), ContentFile(reply.speech.wav()))
    return {
        "text": storable_text(adapter.settings.without_keys(reply.text))[:2000],
        "seconds": round(reply.speech.seconds, 2) if reply.speech and spoke else 0,
        "took": round(took, 2),
    }


async def _ask(adapter: TurnSystem, question: Speech) -> Reply:
    try:
        async with adapter.dialogue() as dialogue:
            return await dialogue.reply(Turn(question))
    finally:
        await adapter.close()


def _setup(system: LiveSystem) -> str:
    """Keys enter the hash encrypted, so that it gives none away."""
    keys = [getattr(system, name) for name in LiveSystem.KEYS]
    return digest_of([settings_of(system, with_keys=False).model_dump(), keys])
