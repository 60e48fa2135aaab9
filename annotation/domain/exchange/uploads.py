"""Tables of ratings that are sent from the browser. They wait as an upload while an organizer previews them."""

from collections.abc import Sequence
from tempfile import TemporaryFile
from zipfile import ZipFile

from django.core.files import File
from django.core.files.uploadedfile import UploadedFile

from challenge.common.problems import InputError
from challenge.common.tables.reader import refuse_large_table
from challenge.domain.uploads import find_upload, receive_file
from challenge.models import Challenge, Upload, User


def receive_tables(challenge: Challenge, user: User, files: Sequence[UploadedFile]) -> Upload:
    """Keeps one file as it is, and several as one ZIP."""
    if not files:
        raise InputError("Choose a file to import.")
    names = [file.name or "" for file in files]
    refuse_large_table(sum(file.size or 0 for file in files), names[0])
    if len(files) == 1:
        return receive_file(challenge, user, files[0])
    if any(name.lower().endswith(".zip") for name in names):
        raise InputError("Import a ZIP by itself.")
    with TemporaryFile() as packed:
        with ZipFile(packed, "w") as archive:
            for number, (name, file) in enumerate(zip(names, files, strict=True), start=1):
                archive.writestr(f"{number}-{name[-60:]}", file.read())
        packed.seek(0)
        return receive_file(challenge, user, File(packed, f"{names[0]} (+{len(files) - 1}).zip"))


def find_waiting_tables(challenge: Challenge, user: User, upload_id: str) -> Upload:
    upload = find_upload(challenge, user, upload_id)
    if upload is None or upload.claimed or not upload.path.exists():
        raise InputError(
            "This file was imported already, or is no longer kept. If it is not listed here, choose it again."
        )
    return upload
