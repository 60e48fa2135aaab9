"""Audio as it was submitted, kept once under the hash of its bytes."""

from typing import IO

from django.core.files import File
from django.core.files.storage import default_storage

from challenge.storage.files import is_intact, open_intact

AUDIO_FOLDER = "audio/"


def audio_name(sha256: str) -> str:
    return f"{AUDIO_FOLDER}{sha256[:2]}/{sha256}"


def keep_audio(sha256: str, content: IO[bytes]) -> None:
    """A lost or damaged copy is replaced, so importing a package again repairs the store."""
    if not is_intact(audio_name(sha256)):
        content.seek(0)
        default_storage.save(audio_name(sha256), File(content, sha256))


def open_audio(sha256: str) -> IO[bytes]:
    """Raises DamagedFile unless the stored bytes are the ones that were submitted."""
    return open_intact(audio_name(sha256))
