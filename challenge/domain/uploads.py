"""How every file that is imported reaches the server: it is received as an upload, and then claimed by an import."""

import errno
import hashlib
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path, PureWindowsPath
from typing import Any, Protocol

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.files import File
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from challenge.common import limits
from challenge.common.problems import InputError, Message
from challenge.common.text import storable_text
from challenge.domain.imports.sources import Source
from challenge.models import Challenge, Job, Upload, User

MAX_PIECE_BYTES = 64 * limits.MB
OPEN_UPLOADS_PER_USER = 3
KEPT_FOR = timedelta(days=7)
SPARE_BYTES = 256 * limits.MB  # An upload must not take the room that ratings and verdicts need.
CONTENT_HASH = "sha256:"  # begins a fingerprint that covers the whole file


class Stream(Protocol):
    def read(self, size: int, /) -> bytes: ...


class WrongOffset(InputError):
    """A piece does not begin where the last one ended. The sender should go on from `upload.received`."""


class HandedIn(InputError):
    """An import has this upload already, so the request is a repeat, as after an answer that got lost."""

    MESSAGE = Message("This upload was handed in already. To send the file once more, choose it again.")

    def __init__(self, upload: Upload) -> None:
        super().__init__(self.MESSAGE.template)
        self.upload = upload

    def job(self, kind: str) -> Job:
        """The import that the first request began. If it was of another kind, this error is raised again."""
        if job := imports_of(self.upload).filter(kind=kind).first():
            return job
        raise self


def imports_of(upload: Upload) -> QuerySet[Job]:
    return upload.challenge.jobs.filter(run=None, payload__path=str(upload.path.resolve()))


def begin_upload(challenge: Challenge, user: User, name: str, size: int, fingerprint: str = "") -> Upload:
    """Returns the user's unfinished upload of the same file if there is one: go on from its `received`."""
    name = storable_text(PureWindowsPath(name).name)[-255:]
    if size <= 0:
        raise InputError("This file is empty.", file=name)
    if size > limits.PACKAGE_BYTES:
        raise InputError("A package may be at most %(limit)s GB.", file=name, limit=limits.PACKAGE_BYTES // limits.GB)
    own = Upload.objects.filter(challenge=challenge, user=user, claimed=False)
    earlier = own.filter(name=name, size=size, fingerprint=fingerprint).first() if fingerprint else None
    if earlier and earlier.path.exists():
        return earlier
    abandoned = Upload.objects.filter(updated_at__lt=timezone.now() - KEPT_FOR)
    for old in {*abandoned, *own[OPEN_UPLOADS_PER_USER - 1 :]}:
        discard_upload(old)
    Path(settings.HUMDIAL_UPLOADS).mkdir(parents=True, exist_ok=True)
    if shutil.disk_usage(settings.HUMDIAL_UPLOADS).free < size + SPARE_BYTES:
        raise no_room()
    upload = Upload.objects.create(challenge=challenge, user=user, name=name, size=size, fingerprint=fingerprint)
    upload.path.touch()
    return upload


def append_piece(upload: Upload, offset: int, stream: Stream, length: int) -> None:
    """Stores what arrives of the `length` bytes, and only then moves `upload.received` on."""
    if offset != upload.received:
        raise WrongOffset("The upload goes on from byte %(offset)s.", offset=upload.received)
    if length > min(MAX_PIECE_BYTES, upload.size - offset):
        limit = MAX_PIECE_BYTES // limits.MB
        raise InputError("A piece may be at most %(limit)s MB, and must end within the file.", limit=limit)
    try:
        end = _write(upload.path, offset, stream, length)
    except FileNotFoundError:
        raise gone() from None
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise no_room() from None
        raise
    # A piece that is sent twice at once writes the same bytes twice, and counts once.
    row = Upload.objects.filter(pk=upload.pk)
    row.filter(received=offset).update(received=end, updated_at=timezone.now())
    upload.received = row.values_list("received", flat=True).first() or 0


def _write(path: Path, offset: int, stream: Stream, length: int) -> int:
    with path.open("r+b") as file:
        file.seek(offset)
        while length > 0 and (block := stream.read(min(length, limits.MB))):
            length -= file.write(block)
        file.flush()
        os.fsync(file.fileno())
        return file.tell()


def receive_file(challenge: Challenge, user: User, file: "File[Any]") -> Upload:
    """Keeps a file that came whole in one request."""
    upload = begin_upload(challenge, user, file.name or "", file.size or 0)
    for offset in range(0, upload.size, MAX_PIECE_BYTES):
        append_piece(upload, offset, file, min(MAX_PIECE_BYTES, upload.size - offset))
    with upload.path.open("rb") as content:
        upload.fingerprint = CONTENT_HASH + hashlib.file_digest(content, "sha256").hexdigest()
    upload.save(update_fields=["fingerprint"])
    return upload


def find_upload(challenge: Challenge, user: User, upload_id: Any) -> Upload | None:
    """The user's own upload with this id, which may be any text."""
    try:
        return challenge.uploads.filter(pk=upload_id, user=user).first()
    except ValidationError:
        return None


@contextmanager
def claim_upload(upload: Upload) -> Iterator[Path]:
    """A transaction in which the file passes to an import. If that is refused, the upload stays for another try."""
    if not upload.complete:
        raise InputError(
            "Only %(received)s of %(size)s bytes have arrived.", received=upload.received, size=upload.size
        )
    with transaction.atomic():
        if not Upload.objects.filter(pk=upload.pk, claimed=False).update(claimed=True):
            raise HandedIn(upload)
        yield upload.path


@contextmanager
def claim_source(origin: Upload | Path, options: dict[str, Any] | None = None) -> Iterator[Source]:
    """Claims an upload, or names a path on the server, for a job. Queue the job inside this block."""
    if isinstance(origin, Path):
        yield Source(origin, options=options or {})
    else:
        with claim_upload(origin) as path:
            yield Source(path, origin.name, temporary=True, options=options or {})


@contextmanager
def consume_source(origin: Upload | Path) -> Iterator[Source]:
    """Like `claim_source`, for an import that runs inside this block. An upload is deleted afterwards."""
    with claim_source(origin) as source:
        pass  # The import runs outside the claim's transaction, which on SQLite would keep raters waiting.
    try:
        yield source
    finally:
        if source.temporary:
            source.path.unlink(missing_ok=True)


def discard_upload(upload: Upload) -> None:
    """Deletes the upload. If it is claimed, the file stays for its import to delete."""
    deleted, _ = Upload.objects.filter(pk=upload.pk, claimed=upload.claimed).delete()
    if deleted and not upload.claimed:
        upload.path.unlink(missing_ok=True)


def gone() -> InputError:
    return InputError("The server no longer has this upload. Choose the file again.")


def no_room() -> InputError:
    return InputError("The server has no room for this file. Tell the organizer, and then try again.")
