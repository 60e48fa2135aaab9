"""Where an import job finds its package."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import transaction

from challenge.common.packages import Package
from challenge.common.text import storable_text
from challenge.jobs.queue import progress_reporter
from challenge.models import Job
from challenge.readers.intake import Intake
from challenge.storage.audio import keep_audio, open_audio
from challenge.storage.files import open_intact


@dataclass(frozen=True)
class Source:
    path: Path  # a ZIP or a folder that the worker can reach
    name: str = ""  # as the user knows it
    temporary: bool = False  # an upload, deleted once the import has ended
    options: dict[str, Any] = field(default_factory=dict)  # for the reader
    stored: bool = False  # `path` is the name of a ZIP in the store

    @property
    def shown_name(self) -> str:
        return storable_text(self.name or self.path.resolve().name)[:255]

    def to_payload(self) -> dict[str, Any]:
        place = {"path": self.path.as_posix(), "stored": True} if self.stored else {"path": str(self.path.resolve())}
        return {**place, "name": self.shown_name, "temporary": self.temporary, "options": self.options}


@contextmanager
def open_source(job: Job) -> Iterator[Intake]:
    with _local_path(job) as path, Package(path, job.payload["name"]) as package:
        options, on_progress = job.payload["options"], progress_reporter(job)
        yield Intake(package, options=options, keep=keep_audio, on_progress=on_progress, open_input=open_audio)


@contextmanager
def _local_path(job: Job) -> Iterator[Path]:
    """The store may be on S3, so a stored package is read from a copy."""
    if not job.payload.get("stored"):
        yield Path(job.payload["path"])
        return
    Path(settings.HUMDIAL_UPLOADS).mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=settings.HUMDIAL_UPLOADS) as folder:
        path = Path(folder, "package.zip")
        with open_intact(job.payload["path"]) as stored, path.open("wb") as copy:
            shutil.copyfileobj(stored, copy)
        yield path


def discard_source(job: Job) -> None:
    path = Path(job.payload["path"])
    if job.payload["temporary"]:
        transaction.on_commit(lambda: shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True))
