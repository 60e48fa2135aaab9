import json
import warnings
import zipfile
from pathlib import Path

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey
from django.core.files.storage import default_storage

from challenge.domain.teams import set_team_status
from challenge.storage.encryption import KEY_FILE, decrypt
from humdial.domain.backups.save import save_backup
from scoring.domain.releases.archive import read_archive, sha256, write_archive
from scoring.domain.releases.encoding import find_repeated_keys
from scoring.domain.releases.freeze import freeze_release
from scoring.domain.releases.publication import publish_release
from scoring.domain.releases.stored import verify_release
from scoring.models import SigningKey
from tests.fixtures.releases import repacked, replacing

OLD_ARCHIVE = Path(__file__).parents[3] / "compatibility" / "0.1.0" / "track1-release.zip"


def test_no_forgery_passes_under_the_public_key(scored, humdial, tmp_path):
    original = tmp_path / "release.zip"
    signature = humdial("release", "Track I", "--out", original, "--note", "Final").stdout.strip()
    key = scored.releases.get().public_key

    def refusal(path, *options):
        result = humdial("verify", path, *options)
        assert result.exit_code == 1
        return result.output

    found = json.loads(humdial("verify", original, "--json", "--public-key", f" {key.upper()}\n").stdout)
    assert (found["intact"], found["public_key"], found["key_checked"], found["caveat"]) == (True, key, True, None)
    assert "Its key was not checked" in humdial("verify", original).stderr

    manifest, files = read_archive(original)
    files["release.json"] = files["release.json"].replace(b"Final", b"Forged")
    forged = tmp_path / "forged.zip"
    for other_key, reason in [(None, "has no Ed25519 signature"), (Ed25519PrivateKey.generate(), "another key")]:
        with forged.open("wb") as target:
            write_archive(target, files, signature, other_key)
        assert reason in refusal(forged, "--public-key", key, "--signature", signature)

    def keep_seal(members):
        hashes = manifest.files | {"release.json": sha256(files["release.json"])}
        members |= {**files, "manifest.json": json.dumps(manifest.model_dump() | {"files": hashes})}

    assert "altered after it was signed" in refusal(repacked(original, keep_seal))
    extended = replacing("manifest.json", b'"format"', b'"note": "Forged", "format"')
    assert "altered after it was signed" in refusal(repacked(original, extended))
    for text in ("", "abc", signature):
        assert "64 hexadecimal digits" in refusal(original, "--public-key", text)

    # The manual's recipe, without our code.
    content = json.loads(zipfile.ZipFile(original).read("manifest.json"))
    seal = bytes.fromhex(content.pop("ed25519")["signature"])
    signed = json.dumps(content, sort_keys=True, separators=(",", ":")).encode()
    Ed25519PublicKey.from_public_bytes(bytes.fromhex(key)).verify(seal, signed)


def test_an_old_archive_says_what_is_unsigned(humdial):
    result = humdial("verify", OLD_ARCHIVE)
    assert result.exit_code == 0
    assert "release.json is unsigned" in result.stderr
    assert humdial("verify", OLD_ARCHIVE, "--public-key", "a" * 64).exit_code == 1


def test_a_key_or_a_file_that_is_given_twice_is_refused(scored, humdial, tmp_path):
    original = tmp_path / "release.zip"
    humdial("release", "Track I", "--out", original)

    twice = replacing("figures/results.json", b'"final": 4.5', b'"final": 5.0, "final": 4.5')
    result = humdial("verify", repacked(original, twice, rehash=True))
    assert result.exit_code == 1
    assert "figures/results.json: The key “final” is given twice." in result.stdout

    result = humdial("verify", repacked(original, replacing("manifest.json", b"{", b'{"signature": "other",')))
    assert (result.exit_code, "“signature” is given twice" in result.stderr) == (1, True)

    with zipfile.ZipFile(original, "a") as archive, warnings.catch_warnings(action="ignore"):
        archive.writestr("release.json", archive.read("release.json"))
    result = humdial("verify", original)
    assert (result.exit_code, "holds this file twice" in result.stderr) == (1, True)


@pytest.mark.parametrize(
    ("name", "data", "places"),
    [
        ("a.json", rb'{"a": [{"b": 1, "\u0062": 1}]}', ["a.json"]),
        ("a.jsonl", b'{"a": 1}\n\n{"a": 1, "a": 2}\n', ["a.jsonl:3"]),
        ("a.json", b'{"a": {"a": 1}, "b": {"a": "a"}}', []),
    ],
)
def test_repeated_keys_are_found_at_any_depth_and_in_any_spelling(name, data, places):
    assert [problem.place for problem in find_repeated_keys(name, data)] == places


def test_the_key_is_kept_out_of_backups_and_replaced_visibly_when_it_is_lost(
    scored, member, client, client_of, tmp_path
):
    def freeze_with(status):
        set_team_status(scored.teams.get(name="Cinder"), status)
        publish_release(release := freeze_release(scored))
        return release

    first, second = freeze_with("ranked"), freeze_with("late")
    assert first.public_key == second.public_key
    save_backup(tmp_path / "backup.zip")
    with zipfile.ZipFile(tmp_path / "backup.zip") as backup:
        everything = b"".join(map(backup.read, backup.namelist()))
    assert first.public_key.encode() in everything
    assert decrypt(SigningKey.objects.get().private_key).encode() not in everything
    assert default_storage.open(KEY_FILE).read() not in everything

    default_storage.delete(KEY_FILE)  # as after a restore on another machine
    assert "gets a new one" in client_of(member(scored)).get(f"/c/{scored.slug}/releases/").text
    third = freeze_with("unranked")
    assert third.public_key != first.public_key
    assert verify_release(first).key_checked
    assert scored.log.filter(action="release.key").count() == 1
    assert f"--public-key {first.public_key}" in client.get(f"/public/{scored.slug}/1/").text
    latest = client.get(f"/public/{scored.slug}/").text
    assert f"--public-key {third.public_key}" in latest
    assert "signed with another key than release 2" in latest


def test_a_release_that_is_unsealed_or_lost_can_be_frozen_again(scored):
    first = freeze_release(scored)
    scored.releases.update(public_key="")
    second = freeze_release(scored)
    default_storage.delete(second.archive.name)
    assert "lost" in str(verify_release(second).differences)
    third = freeze_release(scored)
    assert (third.number, third.signature) == (3, first.signature)
