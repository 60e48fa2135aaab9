"""Secrets in the database, such as a judge's key, are encrypted with a key that neither it nor a backup holds."""

import base64
import hashlib
import secrets
from contextlib import suppress
from typing import Any

from cryptography.fernet import Fernet, InvalidToken, MultiFernet
from django.conf import settings
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import migrations, models

from challenge.common.encrypted_keys import ENCRYPTED, refuse_encrypted
from challenge.common.encrypted_keys import UnreadableSecret as UnreadableSecret

# The key is kept in the store, because every web server and worker of an installation shares that.
KEY_FILE = "secrets/encryption-key"


def encrypt(secret: str) -> str:
    """Empty text, and text that is encrypted already, stay as they are."""
    if not secret or secret.startswith(ENCRYPTED):
        return secret
    if not settings.HUMDIAL_ENCRYPTION_KEY and not default_storage.exists(KEY_FILE):
        default_storage.save(KEY_FILE, ContentFile(secrets.token_urlsafe(32).encode()))
    return ENCRYPTED + MultiFernet(_ciphers()).encrypt(secret.encode()).decode()


def decrypt(stored: str) -> str:
    """The secret itself. Text that has not been saved yet is not encrypted, and comes back as it is."""
    if stored.startswith(ENCRYPTED):
        with suppress(InvalidToken, ValueError):  # A ValueError says that this installation has no key at all.
            return MultiFernet(_ciphers()).decrypt(stored.removeprefix(ENCRYPTED)).decode()
    refuse_encrypted(stored)
    return stored


def _ciphers() -> list[Fernet]:
    """The first cipher encrypts. The stored key still decrypts after the operator has set another."""
    keys = [settings.HUMDIAL_ENCRYPTION_KEY.encode()]
    if default_storage.exists(KEY_FILE):
        with default_storage.open(KEY_FILE) as file:
            keys.append(file.read().strip())
    return [Fernet(base64.urlsafe_b64encode(hashlib.sha256(key).digest())) for key in keys if key]


class SecretField(models.CharField):
    """Encrypted whenever it is saved. It loads encrypted too, so only code that calls `decrypt` sees the secret."""

    def get_internal_type(self) -> str:
        return "TextField"  # `max_length` limits the secret, and its encrypted form is longer

    def run_validators(self, value: Any) -> None:
        if not str(value).startswith(ENCRYPTED):
            super().run_validators(value)

    def get_db_prep_save(self, value: Any, connection: Any) -> Any:
        return super().get_db_prep_save(encrypt(value) if isinstance(value, str) else value, connection)


def encrypt_stored(model: str, field: str) -> migrations.RunPython:
    """The migration step that follows a column's change to a `SecretField`."""

    def save_again(apps: Any, schema_editor: Any) -> None:
        for row in apps.get_model(model).objects.exclude(**{field: ""}):
            row.save(update_fields=[field])

    return migrations.RunPython(save_again, migrations.RunPython.noop)  # Restoring an older backup migrates backwards.
