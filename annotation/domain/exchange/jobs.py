"""Kits and imports as background jobs, for the browser and the API."""

import secrets
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from django.core.files import File
from django.core.files.storage import default_storage
from django.db.models import QuerySet

from annotation.domain.exchange.imports import import_ratings
from annotation.domain.exchange.kits import KIT, write_kit
from annotation.domain.studies import refuse_side_by_side
from annotation.domain.tables.choices import Choices, check_columns
from annotation.models import Rater, Study
from challenge.common.problems import InputError, Message, Report
from challenge.domain.imports.sources import Source, discard_source
from challenge.domain.unused_files import prune_kits
from challenge.domain.versions import Versions
from challenge.jobs.queue import JobSpec, enqueue, progress_reporter
from challenge.models import Job, User

IMPORT = "import-ratings"


def queue_import(study: Study, source: Source, *, by: User | None) -> Job:
    """Queues an import of ratings. The source's options may hold `columns`, `missing` and `version`."""
    Versions(study.challenge.teams.all(), read_options(source.options)[1])  # A wrong one is refused at once.
    return _queue(IMPORT, study, by, source.to_payload())


def read_options(options: dict[str, Any]) -> tuple[Choices, list[str]]:
    """How to read the table, and which versions were rated."""
    choices = Choices(check_columns(options.get("columns") or {}), tuple(options.get("missing") or ()))
    version = options.get("version") or []
    return choices, [version] if isinstance(version, str) else version


def queue_kit(study: Study, raters: Sequence[Rater], *, clips_each: int | None = None, by: User | None) -> Job:
    if not raters:
        raise InputError("Choose or name at least one rater.")
    if study.chosen_raters.exists():
        study.chosen_raters.add(*raters)
    return _queue(KIT, study, by, {"raters": [rater.pk for rater in raters], "clips_each": clips_each})


def jobs_of(study: Study) -> QuerySet[Job]:
    """The study's imports and kits, newest first. A result has `summary`, `warnings` and, for a kit, `file`."""
    return study.challenge.jobs.filter(kind__in=(IMPORT, KIT), payload__study=study.pk).order_by("-pk")


def run_import(job: Job) -> dict[str, Any]:
    study, by = _study_and_author(job)
    choices, versions = read_options(job.payload["options"])
    path, name = Path(job.payload["path"]), job.payload["name"]
    imported = import_ratings(study, path, name=name, by=by, choices=choices, versions=versions)
    discard_source(job)
    return {
        "summary": imported.summary.to_json(),
        "warnings": Report(imported.warnings).to_json(),
        "columns": [layout.as_json() for layout in imported.layouts],
        "column_notes": [layout.summary.to_json() for layout in imported.layouts],
    }


def run_kit(job: Job) -> dict[str, Any]:
    prune_kits()
    study, by = _study_and_author(job)
    raters = list(study.challenge.raters.filter(pk__in=job.payload["raters"]))
    with tempfile.TemporaryFile() as archive:
        clips_each = job.payload["clips_each"]
        clips = write_kit(study, raters, archive, clips_each=clips_each, by=by, on_progress=progress_reporter(job))
        stored = default_storage.save(f"cache/kits/{secrets.token_hex(16)}.zip", File(archive))
    summary = Message("Clips: %(clips)s. Raters: %(raters)s.", clips=clips, raters=len(raters))
    return {"summary": summary.to_json(), "warnings": [], "file": stored}


def _queue(kind: str, study: Study, by: User | None, details: dict[str, Any]) -> Job:
    refuse_side_by_side(study)
    payload = {"study": study.pk, "by": by.pk if by else None, **details}
    spec = JobSpec(kind, secrets.token_hex(8), payload, pool=f"study-{study.pk}", pool_limit=1, max_attempts=2)
    return enqueue(spec, study.challenge)


def _study_and_author(job: Job) -> tuple[Study, User | None]:
    return Study.objects.get(pk=job.payload["study"]), User.objects.filter(pk=job.payload["by"]).first()
