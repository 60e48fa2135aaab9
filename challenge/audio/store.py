"""Audio as it was submitted, kept once under the hash of its bytes."""

from typing import IO

from django.core.files import File
from django.core.files.storage import default_storage


def audio_name(sha256: str) -> str:
    return f"audio/{sha256[:2]}/{sha256}"


def keep_audio(sha256: str, content: IO[bytes]) -> None:
    if not default_storage.exists(audio_name(sha256)):
        content.seek(0)
        default_storage.save(audio_name(sha256), File(content, sha256))


def open_audio(sha256: str) -> IO[bytes]:
    return default_storage.open(audio_name(sha256), "rb")
