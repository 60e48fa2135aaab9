"""A clip that an organizer excluded is owed no rating, and is never left out unseen."""

from pathlib import Path

import pytest

from annotation.domain.panel.clips import exclude_clip, restore_clip
from annotation.domain.ratings import NewRating, record_ratings
from scoring.domain.evidence import compute_results
from scoring.domain.releases.freeze import freeze_release
from scoring.domain.releases.verification import verify_archive
from tests.fixtures.scored import score_everything
from tests.fixtures.studies import D2, D3, add_rater, make_study

pytestmark = pytest.mark.django_db


def naturalness(results, team):
    column = next(column for column in results.columns if column.dimensions == (D3,))
    return results.standing(team).figure(column.key, "en")


def owed_by_raters(results):
    return sum(owed.count for standing in results.standings for owed in standing.outstanding if owed.source == "raters")


def test_an_excluded_clip_is_counted_and_named_but_not_outstanding():
    study = make_study(teams=2, items=2)
    rater, (low, *others) = add_rater(study), study.clips.order_by("team", "pk")
    record_ratings(study, [NewRating(rater, clip, {D2: 3, D3: 1 if clip == low else 5}) for clip in [low, *others]])
    before = compute_results(study.challenge)

    exclude_clip(low, "Names its team.", by=None)
    results = compute_results(study.challenge)
    figure = naturalness(results, "Aurora")
    assert (figure.value, figure.count, figure.excluded, figure.outstanding) == (5, 1, 1, 0)
    assert owed_by_raters(results) == 0
    assert {value.dimension for value in results.items if value.excluded} == {D2, D3}
    assert any(note.warning and "by team: Aurora (1)." in str(note.message) for note in results.notes)

    restore_clip(low, "A common word.", by=None)
    assert compute_results(study.challenge) == before


def test_penalties_alone_are_no_mean_when_every_other_clip_is_excluded():
    study = make_study(teams=1, items=2)
    penalised, other = study.clips.all()
    penalised.response.faults = ["missing"]
    penalised.response.save()
    exclude_clip(other, "Names its team.", by=None)
    figure = naturalness(compute_results(study.challenge), "Aurora")
    assert (figure.value, figure.penalised, figure.excluded) == (None, 1, 1)


def test_a_release_with_an_excluded_clip_is_final_and_verifies(track1):
    clip = score_everything(track1).studies.get().clips.filter(team__name="Aurora").first()
    exclude_clip(clip, "Names its team.", by=None)
    release = freeze_release(track1)
    assert release.unscored == 0
    assert "Aurora (1)" in release.results
    assert verify_archive(Path(release.archive.path)).intact
