"""Stores the system description that comes with a submission."""

import hashlib

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage


def keep_description(content: bytes) -> str:
    return default_storage.save(f"documents/{hashlib.sha256(content).hexdigest()}.pdf", ContentFile(content))
