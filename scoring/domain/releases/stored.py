"""Reading a stored release: its results, its archive, and how it differs from an earlier one."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from challenge.common.problems import InputError
from challenge.domain.team_inputs import known_names
from challenge.models import Challenge
from challenge.storage.files import open_intact
from scoring.aggregators.results import Results
from scoring.domain.archive_schema import RESULTS
from scoring.domain.exports.record import Record
from scoring.domain.releases.archive import open_record, read_archive
from scoring.domain.releases.changes import FINGERPRINT_VERSION, Changes, Fingerprint, find_changes, take_fingerprint
from scoring.domain.releases.encoding import decode_results
from scoring.domain.releases.verification import Verification, verify_archive
from scoring.models.releases import Release


def find_release(challenge: Challenge, number: int) -> Release:
    release = challenge.releases.filter(number=number).first()
    if release is None:
        raise InputError("This challenge has no release %(number)s.", number=number)
    return release


def release_results(release: Release) -> Results:
    """The results as they were frozen, without the items' values."""
    return decode_results(release.results)


def release_changes(previous: Release, release: Release) -> Changes:
    """A release's feedback rows say what each team was called in it, which is how a renamed team is followed."""
    before, after = (dict(each.feedback.values_list("team_id", "team_name")) for each in (previous, release))
    former_names = {name: before[team] for team, name in after.items() if team in before}
    return find_changes(
        release_results(previous), _fingerprint(previous), release_results(release), _fingerprint(release), former_names
    )


def _fingerprint(release: Release) -> Fingerprint:
    """A fingerprint in an older format is replaced by one from the archive, unless the archive is damaged."""
    if release.fingerprint.get("version") != FINGERPRINT_VERSION:
        with suppress(InputError):
            release.fingerprint = take_fingerprint(release_record(release))
            release.save(update_fields=["fingerprint"])
    return dict(release.fingerprint)


def release_record(release: Release) -> Record:
    """Opens the archive for an export. Raters appear under their pseudonyms."""
    with _local_archive(release) as path:
        _, files = read_archive(path)
    record = open_record(files, release.signature)
    record.frozen_results = decode_results(files[RESULTS])
    record.public_key = release.public_key
    record.item_names = known_names(release.challenge)
    return record


def verify_release(release: Release) -> Verification:
    """A stored archive that is lost or cannot be opened does not verify."""
    try:
        with _local_archive(release) as path:
            return verify_archive(path, release.signature, release.public_key or None)
    except InputError as error:
        return Verification(release.signature, differences=[problem.message for problem in error.problems])


@contextmanager
def _local_archive(release: Release) -> Iterator[Path]:
    """Copies the archive to a temporary file, because the storage may be remote."""
    with TemporaryDirectory() as folder:
        path = Path(folder) / "release.zip"
        with open_intact(str(release.archive)) as source, path.open("wb") as target:
            shutil.copyfileobj(source, target)
        yield path
