"""Tables that were sent from the browser, kept until they are imported."""

import secrets
import shutil
import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from django.conf import settings
from django.core import signing
from django.core.files.uploadedfile import UploadedFile

from annotation.models import Study
from challenge.common.problems import InputError
from challenge.common.tables.reader import refuse_large_table
from challenge.domain.imports.sources import Source

WAITING, QUEUED = "ratings-preview-", "ratings-"
PREVIEW_SECONDS = 24 * 3600


def keep_uploads(files: list[UploadedFile]) -> Source:
    """One file is kept as it is, and several as a folder. It is deleted after a day unless it is claimed."""
    if not files:
        raise InputError("Choose a file to import.")
    names = [file.name or "" for file in files]
    refuse_large_table(sum(file.size or 0 for file in files), names[0])
    if len(files) > 1 and any(name.lower().endswith(".zip") for name in names):
        raise InputError("Import a ZIP by itself.")
    folder = Path(settings.HUMDIAL_UPLOADS)
    folder.mkdir(parents=True, exist_ok=True)
    _discard_abandoned(folder)
    stem = folder / f"{WAITING}{secrets.token_hex(8)}"
    if len(files) > 1:
        stem.mkdir()
    for number, (name, file) in enumerate(zip(names, files, strict=True), start=1):
        with (stem / f"{number}-{name[-60:]}" if len(files) > 1 else stem).open("wb") as kept:
            kept.writelines(file.chunks())
    return Source(stem, names[0] if len(files) == 1 else f"{names[0]} (+{len(files) - 1})", temporary=True)


def name_upload(study: Study, source: Source) -> str:
    """A token for the preview's address."""
    return signing.dumps([source.path.name, source.name], salt=_salt(study))


def find_upload(study: Study, token: str) -> Source:
    try:
        stem, name = signing.loads(token, salt=_salt(study))
    except signing.BadSignature:
        raise _gone() from None
    if not (path := Path(settings.HUMDIAL_UPLOADS) / stem).exists():
        raise _gone()
    return Source(path, name, temporary=True)


def claim_upload(source: Source) -> Source:
    """Hands the upload over to an import. Of two clicks on the button, only the first can."""
    try:
        return replace(
            source, path=source.path.rename(source.path.with_name(source.path.name.replace(WAITING, QUEUED)))
        )
    except FileNotFoundError:
        raise _gone() from None


def _salt(study: Study) -> str:
    return f"annotation.exchange.preview.{study.pk}"


def _gone() -> InputError:
    return InputError(
        "This file was imported already, or is no longer kept. If it is not listed here, choose it again."
    )


def _discard_abandoned(folder: Path) -> None:
    for path in folder.glob(f"{WAITING}*"):
        with suppress(FileNotFoundError):  # Another request may be doing the same.
            if path.stat().st_mtime < time.time() - PREVIEW_SECONDS:
                shutil.rmtree(path) if path.is_dir() else path.unlink()
