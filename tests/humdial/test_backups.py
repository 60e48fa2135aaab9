import json
import threading
import zipfile

import pytest
from django.db import connection

from annotation.models import Rating
from benchmarks.installation import Installation
from challenge.problems import InputError
from humdial.backups.restoring import restore_backup
from humdial.backups.saving import save_backup
from scoring.releases.freezing import freeze_release
from tests.scoring.exports.scored import rate_everything, score_everything


def tables_of(backup):
    with zipfile.ZipFile(backup) as archive:
        names = [name for name in archive.namelist() if name.startswith("tables/")]
        return {name: [json.loads(line) for line in archive.read(name).splitlines()] for name in names}


def test_a_backup_restores_every_row_and_gives_the_same_signature(transactional_db, track1, new_installation, tmp_path):
    """It passes through SQLite, so on PostgreSQL this moves a challenge both ways."""
    score_everything(track1)
    save_backup(tmp_path / "first.zip")
    signature = freeze_release(track1).signature
    on_sqlite = Installation(tmp_path / "sqlite")
    on_sqlite.run("restore", tmp_path / "first.zip")
    on_sqlite.run("backup", "--out", tmp_path / "second.zip")
    assert tables_of(tmp_path / "second.zip") == tables_of(tmp_path / "first.zip")

    new_installation.run("restore", tmp_path / "second.zip")
    assert signature in new_installation.run("release", "track-i", "--out", tmp_path / "release.zip").stdout
    assert "is in use" in new_installation.run("restore", tmp_path / "second.zip", check=False).stderr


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
