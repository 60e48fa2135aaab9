"""The installation's signing key. It is kept in the database, encrypted, so that all its machines use the same one."""

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from challenge.common.problems import Message
from challenge.storage.encryption import UnreadableSecret, decrypt
from scoring.domain.releases.seals import public_key_of
from scoring.models.releases import Release, SigningKey


def signing_key() -> Ed25519PrivateKey:
    """Makes a key on first use, and a new one if it cannot be decrypted. Earlier releases keep their own key."""
    latest = SigningKey.objects.first()
    if latest is None or not _is_readable(latest):
        new = Ed25519PrivateKey.generate()
        # The number is unique, so two machines that get here at once both end up with the first one's key.
        latest, _ = SigningKey.objects.get_or_create(
            number=latest.number + 1 if latest else 1,
            defaults={"public_key": public_key_of(new), "private_key": new.private_bytes_raw().hex()},
        )
    return Ed25519PrivateKey.from_private_bytes(bytes.fromhex(decrypt(latest.private_key)))


def installation_public_key() -> str:
    """Empty until the first release is sealed."""
    return SigningKey.objects.values_list("public_key", flat=True).first() or ""


def signing_key_is_lost() -> bool:
    """This is so after a restore on a machine that lacks the first installation's encryption key."""
    latest = SigningKey.objects.first()
    return latest is not None and not _is_readable(latest)


def describe_key_change(previous: Release | None, release: Release) -> Message | None:
    if previous is None or previous.public_key in ("", release.public_key):
        return None
    return Message(
        "Release %(number)s is signed with another key than release %(previous)s.",
        number=release.number,
        previous=previous.number,
    )


def _is_readable(key: SigningKey) -> bool:
    try:
        decrypt(key.private_key)
    except UnreadableSecret:
        return False
    return True
