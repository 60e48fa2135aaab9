"""Each folder here was made by the version that it is named after, from simulated data. Never make one again."""

import json
import zipfile
from pathlib import Path

import pytest

pytestmark = pytest.mark.postgresql
VERSIONS = sorted(path.parent for path in Path(__file__).parent.glob("*/backup.zip"))
ARCHIVES = sorted(Path(__file__).parent.glob("*/*-release.zip"))


@pytest.mark.parametrize("archive", ARCHIVES, ids=lambda path: f"{path.parent.name}-{path.stem}")
def test_a_release_archive_still_verifies(archive, humdial):
    result = humdial("verify", archive)
    assert result.exit_code == 0, result.output


@pytest.mark.parametrize("version", VERSIONS, ids=lambda path: path.name)
def test_a_backup_still_opens_whole_and_gives_the_same_scores(version, new_installation, tmp_path):
    new_installation.run("restore", version / "backup.zip")
    with zipfile.ZipFile(version / "backup.zip") as backup:
        for name in (name for name in backup.namelist() if name.startswith("store/")):
            assert (new_installation.home / name).read_bytes() == backup.read(name)
    for challenge, expected in json.loads((version / "leaderboards.json").read_text()).items():
        new_installation.run("export", challenge, "--out", tmp_path / "export.json")
        leaderboard = json.loads((tmp_path / "export.json").read_text("utf-8"))["leaderboard"]
        assert [{key: row[key] for key in expected[0]} for row in leaderboard] == expected
