"""The checks of `humdial doctor`. Each really uses one part of the installation, and returns a finding or raises."""

import secrets
import shutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal

from django.conf import settings
from django.core.files.base import ContentFile
from django.core.files.storage import FileSystemStorage, default_storage
from django.core.mail import get_connection
from django.db import connection
from kombu import Connection

from authoring.domain.take_files import unused_takes
from challenge.common import limits
from challenge.common.problems import InputError
from challenge.domain.unused_files import unused_audio
from challenge.jobs.workers import served_queues
from driving.domain.systems import adapter_of
from driving.models import LiveSystem
from humdial.domain.damage import describe_damage, find_damage
from humdial.domain.database import open_database
from humdial.domain.queues import needed_queues
from judging.domain.judge_requests import check_endpoint, endpoint_of
from judging.domain.judges import can_be_asked, default_judge
from judging.domain.transcriber_choice import chosen_transcriber
from judging.models import Judge
from judging.speech.silero import load_silero

LOW_DISK_BYTES = 2 * limits.GB


class Advice(Exception):
    """Nothing is broken, but something is not set up."""


class Failures(Exception):
    """A check found several faults. Each argument is one line of its finding."""


@dataclass(frozen=True)
class Finding:
    part: str
    state: Literal["ok", "note", "failed"]
    detail: str


def check_database() -> str:
    open_database()
    version = ".".join(map(str, connection.get_database_version()))
    return f"{connection.display_name} {version}, {connection.settings_dict['NAME']}"


def check_broker() -> str:
    with Connection(settings.CELERY_BROKER_URL, connect_timeout=5) as broker:
        broker.ensure_connection(max_retries=0)
        return "embedded in each worker" if broker.transport_cls == "memory" else str(broker.as_uri())


def check_storage() -> str:
    content = secrets.token_bytes(16)
    name = default_storage.save(f"cache/doctor-{content.hex()}", ContentFile(content))
    with default_storage.open(name) as file:
        read_back = file.read()
    default_storage.delete(name)
    if read_back != content:
        raise OSError("A test file came back changed.")
    if not isinstance(default_storage, FileSystemStorage):
        return f"S3 bucket {settings.STORAGES['default']['OPTIONS']['bucket_name']}"
    free = shutil.disk_usage(default_storage.location).free
    found = f"{default_storage.location}, {free / limits.GB:.1f} GB free"
    if free < LOW_DISK_BYTES:
        raise Advice(found)
    return found


def check_stored_files() -> str:
    if damage := find_damage():
        raise Failures(*describe_damage(damage))
    if unused := len(unused_audio()) + len(unused_takes()):
        raise Advice(f"all are whole. Nothing refers to {unused} audio files, which `humdial prune` deletes.")
    return "all are whole"


def check_workers() -> str:
    if idle := sorted(set(needed_queues()) - served_queues()):
        raise Advice(f"no worker serves: {', '.join(idle)}. `humdial serve`, `run` and `worker` each start one.")
    return "every queue is served"


def check_speech_detector() -> str:
    load_silero()
    return "Silero VAD 6.0, weights as pinned"


def check_transcriber() -> str:
    transcriber = chosen_transcriber()
    if transcriber is None:
        raise Advice("none chosen. The default Whisper is downloaded when a judge first needs transcripts.")
    transcriber.check()
    return transcriber.signature


def check_judges() -> str:
    default_judge()
    judges = [judge for judge in Judge.objects.all() if can_be_asked(judge)]
    if not judges:
        raise Advice("none. Set HUMDIAL_JUDGE_URL and HUMDIAL_JUDGE_MODEL, or add one in the browser.")
    for judge in judges:
        check_endpoint(endpoint_of(judge))
    return f"answered: {', '.join(judge.name for judge in judges)}"


def check_systems() -> str:
    """It opens no session, since a hosted system bills for one."""
    systems, faults = list(LiveSystem.objects.all()), []
    for system in systems:
        try:
            adapter_of(system)
        except InputError as error:
            faults.append(f"{system.name}: {error}")
    if faults:
        raise Failures(*faults)
    return f"settings and keys can be read: {', '.join(system.name for system in systems)}"


def check_mail() -> str:
    """It signs in to the server, and sends nothing."""
    with get_connection():
        found = f"{settings.EMAIL_HOST}:{settings.EMAIL_PORT} answered"
    if not settings.HUMDIAL_URL:
        raise Advice(f"{found}, but without HUMDIAL_URL the links in mail point to 127.0.0.1:8000.")
    return f"{found}. Mail comes from {settings.DEFAULT_FROM_EMAIL}."


def examine() -> Iterator[Finding]:
    database = _finding("database", check_database)
    yield database
    yield _finding("broker", check_broker)
    yield _finding("storage", check_storage)
    yield _finding("speech detector", check_speech_detector)
    if settings.HUMDIAL_SENDS_MAIL:
        yield _finding("mail", check_mail)
    if database.state == "ok":
        yield _finding("stored files", check_stored_files)
        yield _finding("workers", check_workers)
        yield _finding("transcriber", check_transcriber)
        yield _finding("judge", check_judges)
        if LiveSystem.objects.exists():
            yield _finding("live systems", check_systems)


def _finding(part: str, check: Callable[[], str]) -> Finding:
    try:
        return Finding(part, "ok", check())
    except Advice as advice:
        return Finding(part, "note", str(advice))
    except Failures as failures:
        return Finding(part, "failed", "\n".join(failures.args))
    except Exception as error:  # whatever a driver raises is the finding
        return Finding(part, "failed", " ".join(str(error).split()) or type(error).__name__)
