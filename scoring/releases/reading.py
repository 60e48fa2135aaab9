"""What can be learnt from a stored release."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from challenge.models import Challenge
from challenge.problems import InputError
from scoring.exports.record import Record
from scoring.releases.archive import RESULTS, open_record, read_archive
from scoring.releases.changes import Changes, find_changes
from scoring.releases.encoding import decode_results
from scoring.releases.models import Release
from scoring.releases.verifying import Verification, verify_archive
from scoring.results import Results


def find_release(challenge: Challenge, number: int) -> Release:
    release = challenge.releases.filter(number=number).first()
    if release is None:
        raise InputError("This challenge has no release %(number)s.", number=number)
    return release


def release_results(release: Release) -> Results:
    """As they were frozen, without the items' values."""
    return decode_results(release.results)


def release_changes(previous: Release, release: Release) -> Changes:
    return find_changes(release_results(previous), previous.fingerprint, release_results(release), release.fingerprint)


def release_record(release: Release) -> Record:
    """For exports. Raters have their pseudonyms here."""
    with _local_archive(release) as path:
        _, files = read_archive(path)
    record = open_record(files, release.signature)
    record.frozen_results = decode_results(files[RESULTS])
    return record


def verify_release(release: Release) -> Verification:
    with _local_archive(release) as path:
        return verify_archive(path, release.signature)


@contextmanager
def _local_archive(release: Release) -> Iterator[Path]:
    """The storage may be S3."""
    with TemporaryDirectory() as folder:
        path = Path(folder) / "release.zip"
        with release.archive.open("rb") as source, path.open("wb") as target:
            shutil.copyfileobj(source, target)
        yield path
