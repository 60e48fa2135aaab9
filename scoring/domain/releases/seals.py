"""The seal: an Ed25519 signature of the manifest, which holds the hash of every other file. No database."""

import json
import re
from typing import Any

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey
from pydantic import BaseModel, ConfigDict, Field

from challenge.common.problems import InputError

_PUBLIC_KEY = r"^[0-9a-f]{64}$"


class Seal(BaseModel):
    model_config = ConfigDict(extra="forbid")  # anything more would be covered by no signature

    public_key: str = Field(pattern=_PUBLIC_KEY)
    signature: str = Field(pattern=r"^[0-9a-f]{128}$")

    def covers(self, content: dict[str, Any]) -> bool:
        key = Ed25519PublicKey.from_public_bytes(bytes.fromhex(self.public_key))
        try:
            key.verify(bytes.fromhex(self.signature), _signed_bytes(content))
        except InvalidSignature:
            return False
        return True


def make_seal(key: Ed25519PrivateKey, content: dict[str, Any]) -> Seal:
    return Seal(public_key=public_key_of(key), signature=key.sign(_signed_bytes(content)).hex())


def public_key_of(key: Ed25519PrivateKey) -> str:
    return key.public_key().public_bytes_raw().hex()


def parse_public_key(text: str) -> str:
    """A key that was copied from a page or a mail may have been wrapped."""
    key = "".join(text.split()).lower()
    if not re.match(_PUBLIC_KEY, key):
        raise InputError("A public key is 64 hexadecimal digits. Copy it from the challenge's public page.")
    return key


def _signed_bytes(content: dict[str, Any]) -> bytes:
    return json.dumps(content, sort_keys=True, separators=(",", ":")).encode()
