import pytest

from challenge.storage.encryption import UnreadableSecret, decrypt, encrypt


@pytest.fixture(autouse=True)
def own_store(settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path / "store"


def test_a_secret_comes_back_and_is_encrypted_only_once():
    stored = encrypt("sk-密钥")
    assert "密钥" not in stored and encrypt(stored) == stored
    assert (decrypt(stored), encrypt("")) == ("sk-密钥", "")


def test_another_installation_needs_the_encryption_key(settings, tmp_path):
    stored = encrypt("sk-secret")
    key = (settings.MEDIA_ROOT / "secrets/encryption-key").read_text()
    settings.MEDIA_ROOT = tmp_path / "elsewhere"
    with pytest.raises(UnreadableSecret, match="Enter it again"):
        decrypt(stored)
    own = encrypt("sk-own")
    with pytest.raises(UnreadableSecret):
        decrypt(stored)
    settings.HUMDIAL_ENCRYPTION_KEY = key
    assert (decrypt(stored), decrypt(own)) == ("sk-secret", "sk-own")
