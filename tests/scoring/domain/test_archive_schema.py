"""The archive's keys are those of the schema, whatever the dataclasses call their fields."""

import json
import subprocess
import sys
from dataclasses import dataclass, fields, is_dataclass
from pathlib import Path

import pytest

from challenge.common.problems import Message
from scoring.aggregators.results import Figure, ItemValue
from scoring.aggregators.snapshot import Snapshot
from scoring.domain import archive_schema as schema
from scoring.domain.archive_schema import Key, Shape
from scoring.domain.releases.archive import compute_figures, open_record, read_archive, sign
from scoring.domain.releases.encoding import decode_results, encode, encode_evidence
from scoring.domain.releases.freeze import freeze_release
from tests.fixtures.scored import score_everything

ROOT = Path(__file__).parents[3]
OLD_ARCHIVES = sorted(ROOT.glob("tests/compatibility/0.1.0/*-release.zip"))
KEYED_BY_ANSWERS = ("education", "experience", "proficiency")


@pytest.mark.parametrize("path", OLD_ARCHIVES, ids=lambda path: path.stem)
def test_the_content_of_an_old_archive_is_written_with_the_same_keys_and_signature(path):
    manifest, files = read_archive(path)
    record = open_record(files)
    evidence = encode_evidence(record.snapshot)
    figures = {name: encode(each) for name, each in compute_figures(record).items()}
    assert evidence == {name: data for name, data in files.items() if name.startswith("evidence/")}
    assert key_paths(figures) == key_paths({name: files[name] for name in figures})
    assert sign(files | evidence | figures, record) == manifest.signature
    read_and_written = encode(schema.LEADERBOARD.write(decode_results(files[schema.RESULTS])))
    assert json.loads(read_and_written) == json.loads(files[schema.RESULTS])


def key_paths(files):
    def walk(place, value):
        for key, each in value.items() if isinstance(value, dict) else (("", each) for each in value):
            yield (inner := f"{place}/{key}" if key else place)
            if isinstance(each, dict | list) and key not in KEYED_BY_ANSWERS:
                yield from walk(inner, each)

    documents = {name: [json.loads(data)] for name, data in files.items() if name.endswith(".json")}
    documents |= {name: map(json.loads, data.splitlines()) for name, data in files.items() if name.endswith(".jsonl")}
    return {path for name, rows in documents.items() for path in walk(name, rows)}


def test_a_new_release_has_the_keys_of_an_old_one_and_no_others_than_these(track1):
    release = freeze_release(score_everything(track1))
    new, old = (key_paths(read_archive(path)[1]) for path in (Path(release.archive.path), OLD_ARCHIVES[0]))
    old = {path for path in old if not path.startswith(schema.CALIBRATIONS + "/")}  # The new release has no audit.
    assert sorted(old ^ new) == ["release.json/aggregator_version"]
    stored = key_paths({schema.RESULTS: release.results})
    assert stored == {path for path in old if path.startswith(schema.RESULTS) and "json/items/" not in path}


def test_the_keys_that_were_added_are_written_when_they_say_something():
    items = schema.LEADERBOARD.keys["items"].shape
    assert schema.FIGURE.write(Figure(1, excluded=2))["excluded"] == 2
    assert items.write(ItemValue("A", "i", "d", None, excluded=True))["excluded"] is True
    assert schema.SNAPSHOT.write(Snapshot(excluded_clips=[("A", "i")]))["excluded_clips"] == [("A", "i")]
    assert schema.FIGURE.write(Figure(1), every_key=True)["excluded"] == 0


def test_a_renamed_field_keeps_its_key():
    @dataclass
    class Renamed:
        name: str
        state: str

    shape = Shape("name", status=Key(field="state"))
    assert shape.write(Renamed("A", "late")) == {"name": "A", "status": "late"}
    assert Renamed(**shape.read({"name": "A", "status": "late"})) == Renamed("A", "late")


@pytest.mark.parametrize("path", OLD_ARCHIVES, ids=lambda path: path.stem)
def test_no_field_is_left_out_of_the_schema(path):
    def check(shape, value):
        if is_dataclass(value) and not isinstance(value, Message):
            held = {(key.field or name).split(".")[0]: key for name, key in shape.keys.items()}
            for field in fields(value):
                if held[field.name].shape:
                    check(held[field.name].shape, getattr(value, field.name))
        elif value:
            for each in value.values() if isinstance(value, dict) else value:
                check(shape, each)

    record = open_record(read_archive(path)[1])
    check(schema.SNAPSHOT, record.snapshot)
    check(schema.LEADERBOARD, record.results)
    check(schema.AGREEMENT, [group.agreement for group in record.agreements])
    check(schema.CALIBRATION, record.calibrations)


def test_verifying_and_reading_an_archive_import_no_django():
    program = """
import pathlib, sys
from scoring.domain.releases import audit, verification
for path in map(pathlib.Path, sys.argv[1:]):
    assert verification.verify_archive(path).intact and audit.open_release(path).results
assert "django" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", program, *OLD_ARCHIVES], cwd=ROOT, check=True)
