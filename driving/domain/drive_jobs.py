"""The jobs of a drive: one plays the test set and queues the import, and one ends the drive when that is settled."""

import shutil
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from time import monotonic

from django.conf import settings
from django.db import Error, connection, transaction
from django.db.models import QuerySet
from django.utils import timezone

from challenge.common.problems import InputError, Message, Problem
from challenge.domain.imports import Source, queue_submission
from challenge.jobs.leases import leased
from challenge.jobs.queue import JobSpec, Retry, enqueue, release_connection
from challenge.jobs.workers import stopping
from challenge.models import Job, Submission
from challenge.readers.drive_record import DriveRecord
from driving.domain.drives import inputs_of, options_of
from driving.domain.systems import adapter_of
from driving.models import Drive
from driving.run.drive import drive_testset
from driving.run.plan import Progress

WATCH_SECONDS = 1.0
IMPORT_WAIT_SECONDS = 5
FAILURES_KEPT = 200


@dataclass
class _Watch:
    """What passes between the driver and the database, so that the clock never waits for a query."""

    progress: Progress | None = None
    stop: threading.Event = field(default_factory=threading.Event)

    def note(self, progress: Progress) -> None:
        self.progress = progress


def run_drive(job: Job) -> None:
    drive = Drive.objects.select_related("team__challenge", "system").filter(job=job).first()
    if drive and drive.state == Drive.State.CANCELLED:
        shutil.rmtree(drive.folder, ignore_errors=True)
    if drive is None or drive.system is None or not _wanted(job).exists():
        return
    if drive.done and not drive.folder.is_dir():
        raise InputError(
            "The recordings so far are not on this worker's machine, so going on would pay for them again. "
            "Give all workers the same HUMDIAL_UPLOADS and resume, or cancel this drive and start another."
        )
    inputs, adapter = inputs_of(drive.team.challenge), adapter_of(drive.system)
    options = options_of(drive.system, drive.simulated_user)
    release_connection()
    with _watching(job) as watch:
        record = drive_testset(
            inputs, adapter, drive.folder, options, on_progress=watch.note, should_stop=watch.stop.is_set
        )
    if record.is_complete:
        _import(job)
    elif not watch.stop.is_set():
        raise InputError.of(_failures(record))
    elif _wanted(job).exists():
        raise Retry(Message("The worker was interrupted."), after=0, counts=False)


def stop_drive(job: Job) -> None:
    """Keeps a drive whose job has failed, so that it can be resumed."""
    _wanted(job).update(state=Drive.State.STOPPED, problems=job.problems, seconds_left=None)


def finish_drive(job: Job) -> None:
    """The recordings were paid for, so they are deleted only once the import has kept them."""
    drive = Drive.objects.select_related("submission").filter(pk=job.payload["drive"]).first()
    if drive is None or drive.submission is None or drive.submission.pk != job.payload["submission"]:
        return
    row, submission = Drive.objects.filter(pk=drive.pk, submission=drive.submission), drive.submission
    if submission.state == Submission.State.WAITING:
        raise Retry(Message("Being checked"), after=IMPORT_WAIT_SECONDS, counts=False)
    if submission.state == Submission.State.REJECTED:
        row.update(state=Drive.State.STOPPED, problems=submission.problems[:FAILURES_KEPT], submission=None)
    else:
        row.update(state=Drive.State.DONE, finished_at=timezone.now())
        shutil.rmtree(drive.folder, ignore_errors=True)


def _wanted(job: Job) -> QuerySet[Drive]:
    """The job's drive, unless it was paused, cancelled, given a later job or handed to the import."""
    return Drive.objects.filter(job=job, state=Drive.State.RUNNING, submission=None)


def _import(job: Job) -> None:
    with transaction.atomic():
        drive = _wanted(job).select_for_update(no_key=True).first()
        if drive is None:
            return
        source = Source(drive.folder, drive.system_name)
        submission = drive.submission = queue_submission(drive.team, source, drive.started_by, driven_here=True)
        drive.seconds_left = None
        drive.save(update_fields=["submission", "seconds_left"])
        assert submission.job
        payload = {"drive": drive.pk, "submission": submission.pk}
        spec = JobSpec("drive.finish", str(submission.pk), payload, pool=submission.job.pool, pool_limit=1)
        enqueue(spec, drive.team.challenge)


def _failures(record: DriveRecord) -> Iterator[Problem]:
    message = Message(
        "Takes that failed: %(count)s. Nothing is imported until all have succeeded.", count=record.takes - record.done
    )
    yield Problem("error", message)
    for failure in record.failures[:FAILURES_KEPT]:
        yield Problem("error", Message.from_json(failure.problem), "/".join(failure.items[0]))


@contextmanager
def _watching(job: Job) -> Iterator[_Watch]:
    watch, ended = _Watch(), threading.Event()
    watcher = threading.Thread(target=_keep_watch, args=[job, watch, ended], name="drive-watcher", daemon=True)
    if not connection.in_atomic_block:  # Otherwise no other thread sees the rows.
        watcher.start()
    try:
        yield watch
    finally:
        ended.set()
        if watcher.is_alive():
            watcher.join()
        _save_progress(job, watch.progress)


def _keep_watch(job: Job, watch: _Watch, ended: threading.Event) -> None:
    """Stops the driver before its lease can pass to another worker, which would pay for the same takes."""
    last_seen = monotonic()
    while not ended.wait(WATCH_SECONDS):
        try:
            _save_progress(job, watch.progress)
            if stopping.is_set() or not _wanted(job).filter(job__in=leased(job)).exists():
                watch.stop.set()
            last_seen = monotonic()
            release_connection()
        except Error:
            connection.close()
            if monotonic() - last_seen > settings.HUMDIAL_LEASE_SECONDS / 2:
                watch.stop.set()
    connection.close()


def _save_progress(job: Job, progress: Progress | None) -> None:
    if progress:
        shown = ("total", "done", "failed", "seconds_to_send", "seconds_left", "usage")
        Drive.objects.filter(job__in=leased(job)).update(**{name: getattr(progress, name) for name in shown})
