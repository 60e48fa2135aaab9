"""Assembling a challenge's accepted takes, as a job, and importing the result."""

import tempfile
from collections import Counter
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import QuerySet

from authoring.assembly.datasheet import Origin
from authoring.assembly.layouts import Timing
from authoring.assembly.recordings import Recording
from authoring.assembly.rules import require_assemblable
from authoring.assembly.testset import assemble_testset
from authoring.domain.actors import actors_in_both_splits
from authoring.domain.readiness import Readiness, find_readiness
from authoring.domain.takes import open_take
from authoring.models import Actor, Assembly, Take
from challenge.common.problems import InputError, Message, Report
from challenge.domain.imports import Source, queue_testset, testsets
from challenge.jobs.queue import JobSpec, enqueue, progress_reporter
from challenge.models import Challenge, Job, User
from challenge.models.log import log_action
from challenge.storage.consistency import lock

KIND = "testset.assemble"


@transaction.atomic
def start_assembly(challenge: Challenge, split: str, timing: Timing | None = None, *, by: User | None) -> Assembly:
    """The job's result is {"datasheet", "left_out", "problems"}."""
    require_assemblable(challenge.protocol)
    lock(challenge)
    payload = {"timing": asdict(timing or Timing())}
    job = enqueue(JobSpec(KIND, f"{challenge.pk}/{split}", payload, max_attempts=2), challenge)
    if job.payload != payload:
        raise InputError("This split is being assembled with other settings. Wait until that has ended.")
    assembly, is_new = challenge.assemblies.get_or_create(job=job, split=split)
    if is_new:
        log_action(challenge, by, "testset.assembled", Message("Began to assemble %(name)s.", name=assembly.file_name))
    return assembly


def run_assembly(job: Job) -> dict[str, Any]:
    assembly = Assembly.objects.select_related("challenge").get(job=job)
    challenge, report = assembly.challenge, Report()
    ready = find_readiness(challenge, assembly.split)
    _refuse_unfit(challenge, ready)
    recordings = {
        (item, number): Recording(f"{item.key}_{number}", partial(_read, take), take.pk)
        for (item, number), take in ready.takes.items()
    }
    Path(settings.HUMDIAL_UPLOADS).mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=settings.HUMDIAL_UPLOADS) as folder:
        archive = Path(folder, "testset.zip")
        sheet = assemble_testset(
            challenge.protocol,
            ready.scripts,
            recordings,
            archive,
            report,
            timing=Timing(**job.payload["timing"]),
            origin=_origin_of(ready),
            on_progress=progress_reporter(job),
        )
        with archive.open("rb") as content:
            default_storage.save(assembly.storage_name, File(content))
    _keep(assembly, ready)
    return {"datasheet": sheet, "left_out": len(ready.left_out), "problems": report.to_json()}


def discard_archive(job: Job) -> None:
    """A failed job may have stored an archive whose actors are not on record, so no withdrawal would find it."""
    _discard(list(Assembly.objects.filter(job=job)))


def is_available(assembly: Assembly) -> bool:
    """After a restore the row is there, and its archive is not."""
    return assembly.is_kept and default_storage.exists(assembly.storage_name)


@transaction.atomic
def import_assembly(assembly: Assembly, *, by: User | None) -> Job:
    lock(assembly.challenge)
    if not is_available(lock(assembly)):
        raise InputError("This archive is no longer kept. Assemble again.")
    under_way = _imports_of(assembly).filter(state__in=Job.UNFINISHED).first()
    source = Source(Path(assembly.storage_name), assembly.file_name, stored=True)
    return under_way or queue_testset(assembly.challenge, source, by)


def forget_actor(actor: Actor) -> list[str]:
    """Deletes the archives that hold this actor's voice. Returns the names of all that ever did."""
    held_in = list(actor.assemblies.select_related("challenge").order_by("pk"))
    _discard(held_in)
    return [assembly.file_name for assembly in held_in]


def items_with_voice(actor: Actor) -> list[str]:
    """The full names of the items that have this actor's voice in any set that was assembled here."""
    sheets = actor.assemblies.values_list("job__result__datasheet__items_by_speaker", flat=True)
    return sorted({name for by_speaker in filter(None, sheets) for name in by_speaker.get(actor.code, [])})


def is_in_testset(actor: Actor) -> bool:
    """Whether the challenge's present test set was imported from an assembly that has this actor's voice."""
    latest = actor.challenge.jobs.filter(kind=testsets.KIND, state=Job.State.DONE).order_by("finished_at").last()
    return latest is not None and any(latest.payload["path"] == each.storage_name for each in actor.assemblies.all())


def _imports_of(assembly: Assembly) -> QuerySet[Job]:
    return assembly.challenge.jobs.filter(kind=testsets.KIND, payload__path=assembly.storage_name)


def _refuse_unfit(challenge: Challenge, ready: Readiness) -> None:
    if not ready.scripts:
        raise InputError("No script has an accepted take of every line yet.")
    if shared := set(actors_in_both_splits(challenge)) & set(ready.actors):
        raise InputError(
            "These actors speak in both dev and test: %(names)s. Withdraw each from one of the two.",
            names=", ".join(sorted(map(str, shared))),
        )


def _read(take: Take) -> bytes:
    with open_take(take) as content:
        return content.read()


def _origin_of(ready: Readiness) -> Origin:
    """No take of a person is stored without their consent, so each has a wording."""
    wordings = Counter(actor.consented_to for actor in ready.actors if not actor.synthetic)
    consent = " ".join(f"Speakers who agreed to this ({count}): “{text}”" for text, count in wordings.items())
    models = {take.settings.get("model", "") for take in ready.takes.values() if take.actor.synthetic}
    return Origin(
        synthetic=ready.is_synthetic,
        voiced_by=", ".join(sorted(filter(None, models))),
        consent=consent or "None is needed, as every voice is synthetic.",
    )


def _keep(assembly: Assembly, ready: Readiness) -> None:
    with transaction.atomic():
        challenge = lock(assembly.challenge)
        if challenge.actors.filter(pk__in=[each.pk for each in ready.actors]).exclude(withdrawn_at=None).exists():
            raise InputError("An actor withdrew meanwhile. Assemble again.")
        _discard(list(challenge.assemblies.filter(split=assembly.split, is_kept=True, pk__lt=assembly.pk)))
        assembly.actors.set(ready.actors)
        assembly.digest, assembly.is_kept = ready.digest, True
        assembly.save()


def _discard(assemblies: list[Assembly]) -> None:
    for assembly in assemblies:
        Assembly.objects.filter(pk=assembly.pk).update(is_kept=False)
        default_storage.delete(assembly.storage_name)
