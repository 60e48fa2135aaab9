"""What `humdial export` and `humdial release` write reads back with the figures that the pages show."""

import json
import zipfile
from pathlib import Path
from random import Random

import pytest

from annotation.domain.exchange.imports import import_ratings
from annotation.domain.ratings import NewRating, record_ratings
from annotation.domain.studies import create_audit_study, official_study
from annotation.models import Rater
from challenge.common.tables.reader import read_tables
from challenge.common.tables.writer import Sheet, write_csv
from challenge.models import Response
from scoring.domain.exports.live_record import gather_record
from tests.fixtures.scored import judge_everything, rate_everything

OLD_RELEASE = Path(__file__).parents[3] / "compatibility/0.1.0/track1-release.zip"
NAMES = {"zh": ["王芳", "Ann", "张伟"], "en": ["Ann", "Peter", "Rosa"]}
FIGURES = ("ratings", "raters", "clips", "alpha_ordinal", "alpha_interval", "ac2_quadratic", "exact")


@pytest.fixture
def changed(track1):
    """A challenge with superseded ratings, an excluded rater and an audit."""
    random = Random(1)
    judge_everything(track1)
    for _ in range(2):
        rate_everything(track1, lambda *_: random.randint(1, 5), NAMES)
    Rater.objects.filter(name="Rosa").update(state=Rater.State.EXCLUDED)
    audit = create_audit_study(track1, "Audit", ["task1_d1"], Response.objects.filter(item__task="task1"))
    levels = track1.protocol.dimension("task1_d1").values
    raters = list(track1.raters.all())
    ratings = [
        NewRating(rater, clip, {"task1_d1": random.choice(levels)})
        for clip in audit.clips.all()
        for rater in raters
        if rater.language == clip.language
    ]
    record_ratings(audit, ratings)
    return track1


def figures(groups):
    return {(g["study"] or "", g["language"], g["dimension"], key): g[key] for g in groups for key in FIGURES}


def audits(groups):
    return {
        (group["language"], group["dimension"]): group | {"summary": None} for group in json.loads(json.dumps(groups))
    }


def test_every_export_and_a_release_give_the_pages_figures(changed, humdial, run, tmp_path):
    record = gather_record(changed)
    for name, *options in [["a.xlsx"], ["a.json"], ["r.csv", "--sheet=ratings"], ["v.csv", "--sheet=verdicts"]]:
        humdial("export", changed.slug, "--out", tmp_path / name, *options)
    assert humdial("release", changed.slug, "--out", tmp_path / "a.zip", "--accept-unscored", "A test.").exit_code == 0
    wanted = figures([group.as_json() for group in record.agreements])
    calibrations = audits([each.as_json() for each in record.calibrations])
    assert (len(wanted), len(calibrations)) == (6 * len(FIGURES), 2)
    for name, *more in [["a.xlsx"], ["a.json"], ["a.zip"], ["r.csv", tmp_path / "v.csv"]]:
        assert figures(run(tmp_path / name)["groups"]) == pytest.approx(wanted), name
        assert audits(run(tmp_path / name, *more, command="calibrate")["groups"]) == calibrations, name

    assert "“ratings” and “verdicts” together" in run(tmp_path / "r.csv", command="calibrate")["stderr"]
    humdial("export", changed.slug, "--out", tmp_path / "board.csv")
    assert "This export holds no ratings" in run(tmp_path / "board.csv")["stderr"]
    imported = import_ratings(official_study(changed), tmp_path / "a.xlsx")
    assert (imported.added, imported.superseded, imported.new_raters) == (0, 0, 0)
    assert not [warning for warning in imported.warnings if "This sheet" in str(warning)]
    assert imported.unchanged == len(record.snapshot.counted_ratings())

    # Version 0.1.0 wrote neither the scale nor which verdicts are audited.
    for name in ("r.csv", "v.csv"):
        (table,) = read_tables(tmp_path / name)
        kept = [i for i, heading in enumerate(table.header) if heading not in ("levels", "audited", "length", "wanted")]
        with (tmp_path / name).open("wb") as target:
            write_csv(
                target, Sheet("", [table.header[i] for i in kept], [[r.cells[i] for i in kept] for r in table.rows])
            )
    old = figures(run(tmp_path / "r.csv")["groups"])
    assert all(old[key] == pytest.approx(value) for key, value in wanted.items() if "ac2_quadratic" not in key)
    old = audits(run(tmp_path / "r.csv", tmp_path / "v.csv", command="calibrate")["groups"])
    assert [each["bias"] for each in old.values()] == [each["bias"] for each in calibrations.values()]


def test_a_release_of_the_first_version_gives_the_figures_frozen_in_it(run, tmp_path):
    with zipfile.ZipFile(OLD_RELEASE) as archive:
        archive.extractall(tmp_path)
    frozen = {
        name: json.loads((tmp_path / f"figures/{name}.json").read_text()) for name in ("agreement", "calibration")
    }
    assert figures(run(OLD_RELEASE)["groups"]) == pytest.approx(figures(frozen["agreement"]))
    biases = [group["bias"] for group in run(tmp_path, command="calibrate")["groups"]]
    assert biases == pytest.approx([group["bias"] for group in frozen["calibration"]])
    (tmp_path / "evidence/ratings.jsonl").write_text("")
    assert "damaged or was altered" in run(tmp_path)["stderr"]
