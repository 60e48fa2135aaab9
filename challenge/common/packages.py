"""A ZIP or a folder, seen as a list of files. Nothing is unpacked and nothing is written to it."""

import lzma
import os
import re
import stat
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import IO, Any, Self

from challenge.common import limits
from challenge.common.problems import InputError
from challenge.common.text import decode_text, parse_json, refuse_large_text, storable_text

DRIVE_SUFFIX = ".drive.json"  # the record of a drive, which no reader should take for replies
_CLUTTER = {"__macosx", "thumbs.db", "desktop.ini"}
_UTF8_NAME, _ENCRYPTED = 0x800, 0x1
_DIRECTORY_BYTES_PER_FILE = 400
# zipfile unpacks bzip2 and LZMA with no bound, so a few kilobytes of either can fill the memory.
SAFE_COMPRESSION = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
DAMAGED_ZIP_ERRORS = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    OSError,
    RuntimeError,
    ValueError,
    OverflowError,
    lzma.LZMAError,
)


@dataclass(frozen=True, slots=True)
class Member:
    path: PurePosixPath  # inside the package, wrapper folders included
    size: int

    def __str__(self) -> str:
        return str(self.path)


class Package:
    """Use it as a context manager. It refuses paths that lead outside it, and sizes past the limits."""

    def __init__(self, path: Path, name: str = "") -> None:
        self.path = path
        self.name = name or path.resolve().name
        self._archive: zipfile.ZipFile | None = None
        self._sources: dict[Member, Any] = {}
        try:
            self._index(self._list_folder() if path.is_dir() else self._list_archive())
        except BaseException:
            self.close()
            raise
        files = sorted(self._sources, key=str)
        self.members = [member for member in files if not member.path.name.endswith(DRIVE_SUFFIX)]
        self.drive_members = [member for member in files if member.path.name.endswith(DRIVE_SUFFIX)]

    @property
    def folder_name(self) -> str:
        """The name without `.zip`. If the package is one task's folder, only this name tells the task."""
        return re.sub(r"(?i)\.zip$", "", self.name)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        if self._archive:
            self._archive.close()

    @contextmanager
    def open(self, member: Member) -> Iterator[IO[bytes]]:
        source = self._sources[member]
        try:
            stream = self._archive.open(source) if self._archive else source.open("rb")
        except DAMAGED_ZIP_ERRORS as error:
            raise _damaged(member, error) from None
        with stream:
            yield stream

    def chunks(self, member: Member) -> Iterator[bytes]:
        with self.open(member) as stream:
            try:
                while chunk := stream.read(limits.MB):
                    yield chunk
            except DAMAGED_ZIP_ERRORS as error:
                raise _damaged(member, error) from None

    def read_text(self, member: Member) -> str:
        refuse_large_text(member.size, str(member))
        return decode_text(b"".join(self.chunks(member)), str(member))

    def read_json(self, member: Member) -> Any:
        return parse_json(self.read_text(member), str(member))

    def _index(self, entries: Iterator[tuple[str, int, Any]]) -> None:
        seen, total = set(), 0
        for name, size, source in entries:
            path = PurePosixPath(storable_text(name))
            if path.is_absolute() or ".." in path.parts or re.match(r"[A-Za-z]:", name):
                raise InputError("This path leads outside the package.", file=str(path))
            if not path.parts or any(_is_clutter(part) for part in path.parts):
                continue
            if len(path.parts) > limits.PACKAGE_DEPTH:
                raise InputError(
                    "Folders may be nested at most %(limit)s deep.", file=str(path), limit=limits.PACKAGE_DEPTH
                )
            if path in seen:
                raise InputError("The archive holds this file twice.", file=str(path))
            seen.add(path)
            total += size
            if len(seen) > limits.PACKAGE_FILES:
                raise self._too_many_files()
            if total > limits.PACKAGE_BYTES:
                limit = limits.PACKAGE_BYTES // limits.GB
                raise InputError("A package may unpack to at most %(limit)s GB.", file=self.name, limit=limit)
            self._sources[Member(path, size)] = source

    def _list_folder(self) -> Iterator[tuple[str, int, Path]]:
        root = self.path.resolve()
        for file in root.rglob("*"):
            name = "/".join(_name_on_disk(part) for part in file.relative_to(root).parts)
            if file.is_symlink() and not file.resolve().is_relative_to(root):
                raise InputError("This link leads outside the package. Copy the file in instead.", file=name)
            if file.is_file():
                yield name, file.stat().st_size, file

    def _list_archive(self) -> Iterator[tuple[str, int, zipfile.ZipInfo]]:
        if not self.path.is_file():
            raise InputError("There is no such file or folder.", file=str(self.path))
        try:
            self._refuse_long_directory()
            self._archive = zipfile.ZipFile(self.path)
        except DAMAGED_ZIP_ERRORS:
            raise InputError("This is not a ZIP archive, or it was cut short.", file=self.name) from None
        for info in self._archive.infolist():
            name = _member_name(info)
            if info.flag_bits & _ENCRYPTED:
                raise InputError("The archive has a password. Pack it again without one.", file=self.name)
            if info.compress_type not in SAFE_COMPRESSION:
                raise InputError("Pack the archive again with the usual compression method, Deflate.", file=name)
            if stat.S_ISLNK(info.external_attr >> 16):
                raise InputError("This link leads outside the package. Copy the file in instead.", file=name)
            if not name.endswith("/"):
                yield name, info.file_size, info

    def _refuse_long_directory(self) -> None:
        """zipfile loads the whole directory into memory before it can be counted, so look at its size first."""
        with self.path.open("rb") as file:
            end = zipfile._EndRecData(file)  # type: ignore[attr-defined]
        if end and end[zipfile._ECD_SIZE] > limits.PACKAGE_FILES * _DIRECTORY_BYTES_PER_FILE:  # type: ignore[attr-defined]
            raise self._too_many_files()

    def _too_many_files(self) -> InputError:
        return InputError("A package may hold at most %(limit)s files.", file=self.name, limit=limits.PACKAGE_FILES)


def _is_clutter(name: str) -> bool:
    return name.startswith(".") or name.lower() in _CLUTTER


def _member_name(info: zipfile.ZipInfo) -> str:
    name = info.orig_filename
    if not info.flag_bits & _UTF8_NAME:
        name = _decode_name(name.encode("cp437")) or name
    return name.replace("\\", "/")


def _name_on_disk(name: str) -> str:
    """`unzip` keeps an archive's bytes. Left undecoded, any two Chinese names of one length would read the same."""
    return name if storable_text(name) == name else _decode_name(os.fsencode(name)) or name


def _decode_name(name: bytes) -> str:
    """Without ZIP's flag for UTF-8, macOS writes UTF-8 all the same, and Chinese Windows writes GBK."""
    for encoding in ("utf-8", "gb18030"):
        with suppress(UnicodeError):
            return name.decode(encoding)
    return ""


def _damaged(member: Member, error: Exception) -> InputError:
    return InputError("This file cannot be read: %(detail)s.", file=str(member), detail=str(error))
