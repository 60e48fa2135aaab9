import csv
import io
import json
import pkgutil
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import humdial as library

ROOT = Path(__file__).parents[2]
RELEASE = ROOT / "tests/compatibility/0.1.0/track2-release.zip"
TABLE = "who,system,item,score\nAnn,A,1,4\nBo,A,1,5\nAnn,B,1,2\nBo,B,1,-99\nAnn,B,2,3\nBo,B,2,3\n"
ROWS = list(csv.DictReader(io.StringIO(TABLE)))

RUN_THE_MANUAL = """
import doctest, sys
sys.path.insert(0, sys.argv[1])
import humdial
assert not {"numpy", "pydantic", "click"} & sys.modules.keys()
failed, tried = doctest.testfile(sys.argv[1] + "/docs/python.md", module_relative=False, encoding="utf-8")
assert tried and not failed
assert "django" not in sys.modules
"""


def test_the_manuals_examples_run_without_django(tmp_path, track2_corpus):
    (tmp_path / "sample").symlink_to(track2_corpus)
    shutil.copy(RELEASE, tmp_path / "release.zip")
    run = subprocess.run([sys.executable, "-c", RUN_THE_MANUAL, ROOT], cwd=tmp_path, capture_output=True, text=True)
    assert (run.returncode, run.stdout) == (0, ""), run.stdout + run.stderr


def test_no_submodule_shadows_a_function():
    assert not {module.name for module in pkgutil.iter_modules(library.__path__)} & set(library.__all__)
    assert all(getattr(library, name).__name__ == name and name in dir(library) for name in library.__all__)


def test_a_file_its_rows_and_the_command_give_the_same_figures(humdial, tmp_path):
    (file := tmp_path / "r.csv").write_text(TABLE)
    printed = humdial("agreement", file, "--rater-column", "who", "--missing=-99", "--json")
    from_file, from_rows = (
        library.agreement(each, rater_column="who", missing=-99) for each in (str(file), iter(ROWS))
    )
    assert json.loads(json.dumps(from_file.as_json())) == json.loads(printed.stdout)
    assert from_rows.groups == from_file.groups
    assert [(each.system, each.ratings) for each in from_rows.groups[0].systems] == [("A", 2), ("B", 3)]
    assert [(each.file, each.line) for each in from_rows.warnings] == [("rows", 4)]


def test_gaps_and_whole_numbers_are_read_as_pandas_writes_them():
    rows = [
        {"rater": "Ann", "item": 1, "score": np.int64(4)},
        {"rater": "Bo", "item": np.float64(1), "score": 5.0},
        {"rater": "Cy", "item": 1, "score": float("nan")},
        {"rater": float("nan"), "item": None, "score": None},
    ]
    (group,) = library.agreement(rows).groups
    assert (group.ratings, group.clips, group.shared_clips) == (2, 1, 1)
    with pytest.raises(library.InputError, match="rows:5: The cell under “rater” is empty"):
        library.agreement([*rows, {"rater": float("nan"), "item": 1, "score": 3}])


def test_a_withheld_final_comes_with_its_reason():
    row = {"team": "A", "interruption": 80, "rejection": 70, "delay": 0.6}
    rows = [{**row, "language": language} for language in ("zh", "en")]
    withheld = library.score(rows, "humdial-track2")
    assert withheld.leaderboard[0].final is None
    assert any(str(each).startswith("A has no final.") for each in withheld.warnings)
    assert library.score(rows, "humdial-track2", anchors=(0.6, 2.5)).leaderboard[0].final == 80


def test_a_package_that_would_be_rejected_is_a_result(tmp_path):
    (tmp_path / "notes.txt").write_text("nothing")
    result = library.check(tmp_path, "humdial-track2")
    assert not result.accepted and result.errors


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: library.agreement([]), "There are no rows"),
        (lambda: library.agreement([["Ann", 1, 4]]), "rows:1: Each row must be a dictionary"),
        (lambda: library.agreement(csv.DictReader(["rater,item,score", "Ann,1,4,5"])), "rows:1: .* more cells"),
        (lambda: library.agreement(ROWS, scale=(5, 1)), "the lowest first"),
        (lambda: library.agreement(ROWS, rater_column="who", item_column="who"), "only one use"),
        (lambda: library.calibrate(ROWS, raters="clever"), "expert, skilled, crowd"),
        (lambda: library.calibrate(RELEASE, ROWS), "a release by itself"),
        (lambda: library.score(ROWS, "nope"), "neither a TOML file nor a built-in protocol"),
        (lambda: library.measure("nowhere", protocol="humdial-track2"), "nowhere: This file cannot be read"),
        (lambda: library.check("", "humdial-track2"), "This file cannot be read"),
        (lambda: library.verify(Path("nowhere.zip")), "nowhere.zip: This file cannot be read"),
    ],
)
def test_every_mistake_is_an_input_error(call, cause):
    with pytest.raises(library.InputError, match=cause):
        call()


def test_a_misspelt_option_is_not_ignored():
    with pytest.raises(TypeError, match="mising"):
        library.agreement(ROWS, mising=-99)
