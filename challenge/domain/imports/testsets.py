"""Importing a test set, as a job."""

import secrets
from typing import Any

from django.db import transaction

from challenge.common.problems import InputError, Message, Report
from challenge.common.text import digest_of
from challenge.domain.challenges import teams_may_have_inputs
from challenge.domain.imports.sources import Source, discard_source, open_source
from challenge.domain.unused_files import prune_after
from challenge.jobs.queue import JobSpec, Retry, enqueue
from challenge.models import Challenge, Item, Job, Response, User
from challenge.models.log import log_action
from challenge.readers.datasheet import has_synthetic_tag
from challenge.readers.intake import ItemData, read_testset, reader_for
from challenge.storage.consistency import lock

KIND = "import.testset"


def queue_testset(challenge: Challenge, source: Source, actor: User | None = None) -> Job:
    """The job's result is {"items", "changed", "problems"}; if the package is rejected, the job fails."""
    payload = {**source.to_payload(), "actor": actor.pk if actor else None}
    spec = JobSpec(KIND, secrets.token_hex(8), payload, pool=f"testset-{challenge.pk}", pool_limit=1, max_attempts=3)
    return enqueue(spec, challenge)


def latest_testset_job(challenge: Challenge) -> Job | None:
    return challenge.jobs.filter(kind=KIND).last()


def testset_report(job: Job) -> Report:
    return Report.from_json(job.result["problems"]) if job.result else job.report


def import_testset(job: Job) -> dict[str, Any]:
    result: dict[str, Any] = job.result or _import(job)
    discard_source(job)
    return result


def reject_testset(job: Job) -> None:
    discard_source(job)
    prune_after(job)


def _import(job: Job) -> dict[str, Any]:
    challenge = Challenge.objects.get(jobs=job)
    with open_source(job) as intake:
        items = read_testset(challenge.protocol, intake)
    if intake.report.errors:
        raise InputError.of([*intake.report.errors, *intake.report.warnings])
    with transaction.atomic():
        lock(challenge)
        # A job that was killed is run again later, perhaps after the organizer has imported a corrected set.
        if challenge.jobs.filter(kind=KIND, pk__gt=job.pk, result__has_key="changed").exists():
            raise InputError("Another test set was imported after this one was started, so this one was not.")
        changed = _store(challenge, items, User.objects.filter(pk=job.payload["actor"]).first())
        result = {"items": len(items), "changed": changed, "problems": intake.report.to_json()}
        # Kept with the items: a job that is run again after its upload was deleted must not report a missing file.
        Job.objects.filter(pk=job.pk).update(result=result)
    return result


def _store(challenge: Challenge, items: list[ItemData], actor: User | None) -> bool:
    reader = reader_for(challenge.protocol)
    rows = [_row(challenge, item) for item in items]
    digest = digest_of(sorted(row.digest for row in rows))
    stored = Challenge.objects.get(pk=challenge.pk)
    if reader_for(stored.protocol).layout() != reader.layout():
        raise Retry(Message("The protocol was changed while the test set was being read."), after=0)
    if stored.testset_digest == digest:
        return False
    if Response.objects.filter(team__challenge=challenge).exists():
        raise InputError(
            "This test set differs from the one that the submissions answer. Create a new challenge for it."
        )
    if teams_may_have_inputs(challenge):
        reader.keep_secrets(items, [item.to_data() for item in challenge.items.all()])
        for row, item in zip(rows, items, strict=True):
            row.secrets = item.secrets
    challenge.items.all().delete()
    Item.objects.bulk_create(rows, batch_size=500)
    synthetic = has_synthetic_tag(item.tags for item in items)
    Challenge.objects.filter(pk=challenge.pk).update(testset_digest=digest, synthetic=synthetic)
    message = Message("Imported a test set of %(count)s items.", count=len(rows))
    log_action(challenge, actor, "testset.imported", message)
    return True


def _row(challenge: Challenge, item: ItemData) -> Item:
    return Item(
        challenge=challenge,
        language=item.language,
        task=item.task,
        key=item.key,
        content=item.content,
        audio=item.audio,
        tags=item.tags,
        left_out=item.left_out.to_json() if item.left_out else None,
        secrets=item.secrets,
        digest=item.digest,
    )
