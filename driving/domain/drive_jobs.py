"""The jobs of a drive: one plays the test set and queues the import, and one ends the drive when that is settled."""

import shutil
from collections.abc import Iterator
from dataclasses import replace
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
from challenge.models import Challenge, Job, Submission
from challenge.readers.drive_record import DriveRecord
from challenge.storage.consistency import lock
from driving.domain.drives import inputs_of, options_of
from driving.domain.systems import settings_of
from driving.interfaces.system import make_system
from driving.models import Drive
from driving.run.drive import drive_testset
from driving.run.folder import FolderInUse
from driving.run.plan import Progress

WATCH_SECONDS = 1.0
IMPORT_WAIT_SECONDS = 5
FOLDER_WAIT_SECONDS = 2
FAILURES_KEPT = 200
_SHOWN = ("total", "done", "failed", "seconds_to_send", "seconds_left", "usage")


class _Watch:
    """Stores the driver's progress, and tells it to stop, with one look at the database each second."""

    def __init__(self, job: Job, done_before: int) -> None:
        self.job, self._done_before = job, done_before
        self.stopped = False
        self._progress: Progress | None = None
        self._looked_at = self._answered_at = monotonic()

    def note(self, progress: Progress) -> None:
        self._progress = progress

    def should_stop(self) -> bool:
        """It stops before the lease can pass to another worker, which would pay for the same takes."""
        if monotonic() - self._looked_at >= WATCH_SECONDS:
            try:
                self.save()
                self.stopped = stopping.is_set() or not _wanted(self.job).filter(job__in=leased(self.job)).exists()
                self._answered_at = monotonic()
                release_connection()
            except Error:
                connection.close()
                self.stopped = monotonic() - self._answered_at > settings.HUMDIAL_LEASE_SECONDS / 2
            self._looked_at = monotonic()
        return self.stopped

    def save(self) -> None:
        if progress := self._progress:
            fields = {name: getattr(progress, name) for name in _SHOWN}
            last_problem = progress.last_problem and progress.last_problem.to_json()
            Drive.objects.filter(job__in=leased(self.job)).update(**fields, last_problem=last_problem)
            if self.job.lost_leases and progress.done > self._done_before:
                # A drive may last for days and outlive many workers. Only deaths with no take between them count.
                leased(self.job).update(lost_leases=0)
                self.job.lost_leases = 0
            self._progress = None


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
    inputs = inputs_of(drive.team.challenge)
    # Organizers read the failures, and only administrators know the address.
    adapter = make_system(settings_of(drive.system).model_copy(update={"shown_as": drive.system.name}))
    options = replace(options_of(drive.system, drive.simulated_user), give_up=drive.gives_up)
    release_connection()
    watch = _Watch(job, drive.done)
    try:
        record = drive_testset(
            inputs, adapter, drive.folder, options, on_progress=watch.note, should_stop=watch.should_stop
        )
    except FolderInUse as error:  # by a stalled worker, which lets go once it sees that its lease is lost
        raise Retry(error.message, after=FOLDER_WAIT_SECONDS, counts=False) from None
    finally:
        watch.save()
    if record.finished:
        _import(job, drive.team.challenge)
    elif not watch.stopped:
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


def _import(job: Job, as_driven: Challenge) -> None:
    with transaction.atomic():
        if lock(as_driven).testset_digest != as_driven.testset_digest:
            # The driver then compares the new inputs with those that it played.
            raise Retry(Message("The test set was replaced during the drive."), after=0)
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
    message = Message("Takes that failed: %(count)s.", count=record.takes - record.done)
    yield Problem("error", message)
    for failure in record.failures[:FAILURES_KEPT]:
        yield Problem("error", Message.from_json(failure.problem), "/".join(failure.items[0]))
