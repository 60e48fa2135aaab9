import json
import random
import threading
import zipfile
from unittest import mock

import pytest
from django.db import connection

from annotation.models import Rating
from benchmarks.installation import ROOT, Installation
from challenge.common.problems import InputError
from challenge.domain.departures import disqualify_team
from challenge.domain.dev_phases import set_dev_phase
from challenge.domain.events.joining import create_event
from challenge.storage.encryption import KEY_FILE
from humdial.domain.backups.restore import check_backup, restore_backup
from humdial.domain.backups.save import save_backup
from scoring.domain.errata.changes import undo_erratum
from scoring.domain.errata.corrections import correct_item
from scoring.domain.errata.withdrawals import withdraw_items
from scoring.domain.releases.freeze import freeze_release
from tests.fixtures.scored import rate_everything, score_everything

FIRST_BACKUP = ROOT / "tests/compatibility/0.1.0/backup.zip"


def tables_of(backup):
    with zipfile.ZipFile(backup) as archive:
        names = [name for name in archive.namelist() if name.startswith("tables/")]
        return {name: [json.loads(line) for line in archive.read(name).splitlines()] for name in names}


@pytest.mark.postgresql
def test_a_backup_restores_every_row_and_gives_the_same_signature(transactional_db, track1, new_installation, tmp_path):
    """It passes through SQLite, so on PostgreSQL this moves a challenge both ways."""
    score_everything(track1)
    create_event("Event", track1)
    set_dev_phase(track1, 3, None)
    disqualify_team(track1.teams.last(), "Two accounts.")
    withdraw_items(track1, [track1.items.first()], reason="Noise")
    erratum = correct_item(track1.items.last(), {"turns.1.text": "Something else"}, reason="Misheard")
    undo_erratum(erratum, reason="It was right")
    save_backup(tmp_path / "first.zip")
    signature = freeze_release(track1).signature
    on_sqlite = Installation(tmp_path / "sqlite")
    on_sqlite.run("restore", tmp_path / "first.zip")
    on_sqlite.run("backup", "--out", tmp_path / "second.zip")
    assert tables_of(tmp_path / "second.zip") == tables_of(tmp_path / "first.zip")

    new_installation.run("restore", tmp_path / "second.zip")
    assert signature in new_installation.run("release", "track-i", "--out", tmp_path / "release.zip").stdout
    assert "is in use" in new_installation.run("restore", tmp_path / "second.zip", check=False).stderr


def write_first_backup(path, rows):
    """A backup in the form of version 0.1.0, with one row in each of these tables."""
    with zipfile.ZipFile(FIRST_BACKUP) as first, zipfile.ZipFile(path, "w") as archive:
        manifest = json.loads(first.read("manifest.json"))
        tables = {label: {"columns": list(row), "rows": 1} for label, row in rows.items()}
        archive.writestr("manifest.json", json.dumps({**manifest, "tables": tables, "files": 0}))
        for label, row in rows.items():
            archive.writestr(f"tables/{label}.jsonl", json.dumps(list(row.values())))


def test_plain_keys_of_the_first_version_become_encrypted_and_still_work(new_installation, tmp_path):
    """The installation has been started once, so the restore migrates backwards, loads the rows, and upgrades."""
    judge_key, transcriber_key = "sk-judge".ljust(2000, "j"), "sk-transcriber".ljust(500, "t")  # the longest allowed
    server = {"id": 1, "model": "m", "url": "http://127.0.0.1:9/v1"}
    rows = {
        "judging.judge": {**server, "name": "Old", "key": judge_key, "created_at": "2026-12-25 07:24:13+00:00"},
        "judging.transcriberchoice": {**server, "key": transcriber_key},
    }
    write_first_backup(tmp_path / "old.zip", rows)
    new_installation.run("prune", "--dry-run")
    new_installation.run("restore", tmp_path / "old.zip")

    keys_in_use = (
        "from judging.domain.judge_requests import endpoint_of;"
        "from judging.domain.transcriber_choice import chosen_transcriber;"
        "from judging.models import Judge;"
        "print(endpoint_of(Judge.objects.get()).key, chosen_transcriber().key)"
    )
    assert new_installation.manage("shell", "-v0", "-c", keys_in_use).split() == [judge_key, transcriber_key]

    new_installation.run("backup", "--out", tmp_path / "new.zip")
    with zipfile.ZipFile(tmp_path / "new.zip") as archive:
        assert all(b'"encrypted:' in archive.read(f"tables/{label}.jsonl") for label in rows)
        everything = b"".join(map(archive.read, archive.namelist()))
    for secret in (b"sk-judge", b"sk-transcriber", (new_installation.home / "store" / KEY_FILE).read_bytes()):
        assert secret not in everything


def test_raters_go_on_during_a_backup_which_holds_one_moment(transactional_db, track1, tmp_path):
    def rate():
        rate_everything(track1)
        connection.close()

    def rate_midway(execute, sql, *arguments):
        if 'FROM "annotation_rater"' in sql:
            (thread := threading.Thread(target=rate)).start()
            thread.join()
        return execute(sql, *arguments)

    with connection.execute_wrapper(rate_midway):
        manifest = save_backup(tmp_path / "backup.zip")
    assert Rating.objects.count() == 102
    assert [manifest.tables[f"annotation.{name}"].rows for name in ("rater", "assignment", "rating")] == [0, 0, 0]


def test_a_flipped_bit_is_refused_in_plain_words_unless_it_changes_nothing(db, administrator, tmp_path):
    def contents(path):
        with zipfile.ZipFile(path) as archive:
            return {name: archive.read(name) for name in archive.namelist()}

    good, bad = tmp_path / "good.zip", tmp_path / "bad.zip"
    with mock.patch("humdial.domain.backups.save.stored_files", list):  # other tests leave audio in the store
        save_backup(good)
    whole, refused = good.read_bytes(), 0
    for bit in random.Random(1).sample(range(8 * len(whole)), 1000):
        damaged = bytearray(whole)
        damaged[bit // 8] ^= 1 << bit % 8
        bad.write_bytes(damaged)
        try:
            check_backup(bad)
        except InputError as error:
            assert "damaged" in str(error)
            refused += 1
        else:
            assert contents(bad) == contents(good)
    assert refused > 400


def test_a_damaged_backup_restores_nothing(new_installation, tmp_path):
    damaged = bytearray(FIRST_BACKUP.read_bytes())
    damaged[len(damaged) * 3 // 4] ^= 1
    (tmp_path / "bad.zip").write_bytes(damaged)
    result = new_installation.run("restore", tmp_path / "bad.zip", check=False)
    assert (result.returncode, len(result.stderr.splitlines())) == (1, 1)
    assert "does not match its checksum" in result.stderr
    assert not (new_installation.home / "store").exists()


def test_what_is_no_backup_or_a_newer_one_is_refused(db, tmp_path):
    (tmp_path / "text.zip").write_text("hello")
    with pytest.raises(InputError, match="no backup"):
        restore_backup(tmp_path / "text.zip")
    manifest = {
        "version": "9.0",
        "created_at": "",
        "migrations": [["challenge", "9999_later"]],
        "tables": {},
        "files": 0,
    }
    with zipfile.ZipFile(tmp_path / "newer.zip", "w") as archive:
        archive.writestr("manifest.json", json.dumps(manifest))
    with pytest.raises(InputError, match=r"needs version 9\.0"):
        restore_backup(tmp_path / "newer.zip")
