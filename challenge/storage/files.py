"""The store: files on a local or shared disk, or on S3, and the check that one is still whole."""

import hashlib
import zipfile
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import IO, Any

from django.core.files import File
from django.core.files.storage import FileSystemStorage, default_storage

from challenge.common.files import replacing
from challenge.common.problems import InputError


class DamagedFile(InputError):
    """A stored file is lost, or no longer has the bytes that were stored."""


def open_intact(name: str) -> IO[bytes]:
    """Opens a stored file, or raises DamagedFile."""
    try:
        file = default_storage.open(name, "rb")
    except FileNotFoundError:
        raise DamagedFile("This stored file is lost. `humdial doctor` says how to get it back.", file=name) from None
    if not _is_whole(PurePosixPath(name), file):
        file.close()
        raise DamagedFile("This stored file is damaged. `humdial doctor` says how to get it back.", file=name)
    file.seek(0)
    return file


def is_intact(name: str) -> bool:
    try:
        open_intact(name).close()
    except DamagedFile:
        return False
    return True


def _is_whole(name: PurePosixPath, file: File) -> bool:
    """Our own ZIP and WAV files are checked for being cut short. A submitted file must match the hash in its name."""
    if name.suffix == ".zip":
        return zipfile.is_zipfile(file)
    if name.suffix == ".wav":
        return int.from_bytes(file.read(8)[4:], "little") + 8 == file.size
    digest = hashlib.sha256()
    for chunk in file.chunks(2**20):
        digest.update(chunk)
    return digest.hexdigest() == name.stem


def stored_files(folder: str = "") -> Iterator[str]:
    """The names of all files below a folder, whose own name ends with a slash. Unfinished writes are left out."""
    try:
        folders, files = default_storage.listdir(folder)
    except FileNotFoundError:
        return
    yield from (folder + name for name in files if not name.startswith("."))
    for name in folders:
        yield from stored_files(f"{folder}{name}/")


class AtomicFileSystemStorage(FileSystemStorage):
    """A file is whole or absent, even after a crash or a full disk. Saving under a used name replaces it, as on S3."""

    def get_available_name(self, name: str, max_length: int | None = None) -> str:
        return name

    def _save(self, name: str, content: Any) -> str:
        with replacing(Path(self.path(name))) as file:
            file.writelines(content.chunks(2**20))
        return name
