"""The archive that teams download. A job builds it once for each test set, so that a download can be resumed."""

import shutil
import zipfile
from collections.abc import Callable
from datetime import timedelta
from pathlib import Path, PurePosixPath
from tempfile import TemporaryFile
from typing import IO

from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage
from django.db import transaction
from django.utils import timezone

from challenge.common import limits
from challenge.common.problems import InputError, Message
from challenge.common.text import digest_of
from challenge.domain.challenges import INPUTS_PACKED, teams_may_have_inputs
from challenge.domain.played_items import played_items
from challenge.jobs.queue import JobSpec, enqueue, progress_reporter
from challenge.models import Challenge, Erratum, Job, User
from challenge.models.log import log_action, name_item
from challenge.readers.intake import reader_for
from challenge.storage.audio import open_audio
from challenge.storage.consistency import lock
from challenge.storage.files import is_intact, stored_files

BUILD_JOB = "portal.inputs"
INPUTS_FOLDER = "cache/inputs/"
REST_AFTER_FAILURE = timedelta(minutes=5)


@transaction.atomic
def hold_back(challenge: Challenge, held: bool, actor: User | None = None) -> None:
    """Lets organizers prepare a test phase whose teams are signed in already."""
    if Challenge.objects.filter(pk=challenge.pk).exclude(held_back=held).update(held_back=held):
        message = Message("Held the test set back from teams.") if held else Message("Opened the test set to teams.")
        log_action(challenge, actor, "challenge.held_back", message)
    challenge.held_back = held


def refuse_held_back(challenge: Challenge) -> None:
    if challenge.held_back:
        raise InputError("The organizers have not opened this test set to teams yet.")


def write_inputs(
    challenge: Challenge, target: IO[bytes], on_progress: Callable[[int, int], None] = lambda done, total: None
) -> None:
    """Every entry has the same date, as a file's age could tell which items belong together."""
    with transaction.atomic():
        lock(challenge)
        log_action(challenge, None, INPUTS_PACKED, Message("Packed the inputs for teams."))
    files = list(reader_for(challenge.protocol).team_inputs(played_items(challenge)))
    with zipfile.ZipFile(target, "w") as archive:
        for done, file in enumerate(files, 1):
            entry = zipfile.ZipInfo(file.name)
            entry.compress_type = zipfile.ZIP_DEFLATED
            entry.external_attr = 0o644 << 16
            with archive.open(entry, "w") as output:
                if file.sha256:
                    with open_audio(file.sha256) as audio:
                        shutil.copyfileobj(audio, output, limits.MB)
                else:
                    output.write(file.data)
            on_progress(done, len(files))


def known_names(challenge: Challenge) -> dict[str, list[str]]:
    """By an item's full name, what teams know it as. Only items with a blind name are listed.

    Until the blind inputs have been packed, a package can only have used the real names, so these follow.
    """
    is_packed = teams_may_have_inputs(challenge)
    return {
        name_item(item): [PurePosixPath(blind).stem, *([] if is_packed else [name_item(item)])]
        for item in challenge.items.only("challenge", "language", "task", "key", "secrets")
        if (blind := item.secrets.get("blind", {}).get("input"))
    }


def inputs_name(challenge: Challenge) -> str:
    """Where the archive of the present test set is stored. Items that were imported anew have new blind names."""
    newest_item = challenge.items.values_list("id", "secrets").last()
    errata = Erratum.objects.filter(item__challenge=challenge, undone_at=None).values_list("pk", flat=True)
    version = digest_of([challenge.testset_digest, newest_item, challenge.protocol.reading, *errata])
    return f"{INPUTS_FOLDER}{challenge.pk}/{version[:32]}.zip"


def outdated_inputs() -> list[str]:
    """The archives of test sets that have been replaced or corrected, and that no team has asked for since."""
    stored = set(stored_files(INPUTS_FOLDER))
    return sorted(stored.difference(map(inputs_name, Challenge.objects.all()))) if stored else []


def prepare_inputs(challenge: Challenge) -> Job | None:
    """None when the archive is ready at `inputs_name`; otherwise the job that is building it, or just failed to."""
    if not challenge.testset_digest:
        raise InputError("The organizers have not imported the test set yet.")
    name = inputs_name(challenge)
    if is_intact(name):
        return None
    failures = challenge.jobs.filter(kind=BUILD_JOB, key=name, state=Job.State.FAILED)
    recent_failure = failures.filter(finished_at__gt=timezone.now() - REST_AFTER_FAILURE).last()
    return recent_failure or enqueue(JobSpec(BUILD_JOB, name), challenge)


def build_inputs(job: Job) -> None:
    challenge = Challenge.objects.get(jobs=job)
    name = inputs_name(challenge)
    if is_intact(name):
        return
    Path(settings.HUMDIAL_UPLOADS).mkdir(parents=True, exist_ok=True)
    with TemporaryFile(dir=settings.HUMDIAL_UPLOADS) as archive:  # /tmp may be memory
        write_inputs(challenge, archive, progress_reporter(job))
        archive.seek(0)
        default_storage.save(name, File(archive, name))
    earlier = challenge.jobs.filter(kind=BUILD_JOB, pk__lt=job.pk).exclude(key=name)
    for outdated in earlier.values_list("key", flat=True):
        default_storage.delete(outdated)
