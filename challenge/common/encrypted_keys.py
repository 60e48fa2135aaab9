"""Rules about stored keys that need no database. The encryption itself is in `challenge.storage.encryption`."""

from challenge.common.problems import InputError

ENCRYPTED = "encrypted:"


class UnreadableSecret(InputError):
    """The secret was encrypted by another installation, as after a restore on a new machine."""


def refuse_encrypted(key: str) -> None:
    """A key that is still encrypted when it is needed is one that this installation could not decrypt."""
    if key.startswith(ENCRYPTED):
        raise UnreadableSecret(
            "The stored key was encrypted by another installation. "
            "Enter it again, or set HUMDIAL_ENCRYPTION_KEY to that installation's encryption key."
        )


def keep_key(stored: str, *, same_host: bool) -> str:
    """A stored key is kept when none is typed, but never follows an address to another host."""
    if stored and not same_host:
        raise InputError("The address is on another host now. Enter the key again, or remove it.")
    return stored
