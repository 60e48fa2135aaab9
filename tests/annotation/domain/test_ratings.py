from datetime import UTC, datetime

import pytest

from annotation.domain.assignment.handout import hand_out
from annotation.domain.ratings import NewRating, Recorded, counting_ratings, read_scores, record_ratings
from annotation.models import Rating, Source
from challenge.common.problems import InputError
from challenge.storage.bulk import EpochMilliseconds
from tests.fixtures.studies import D2, D3, add_rater, make_study

pytestmark = [pytest.mark.django_db, pytest.mark.postgresql]


def test_recording_again_changes_nothing_and_a_new_score_supersedes_with_its_author():
    study = make_study()
    rater, clip = add_rater(study), study.clips.first()
    rows = [NewRating(rater, clip, {D2: 4}), NewRating(rater, clip, {D3: 2})]
    assert record_ratings(study, rows) == Recorded(added=2)
    assert record_ratings(study, rows) == Recorded(unchanged=2)
    again = record_ratings(study, [NewRating(rater, clip, {D2: 4, D3: 5})], author=rater.user, reason="A typo.")

    assert again == Recorded(superseded=1, unchanged=1)
    assert sorted(counting_ratings(study).values_list("dimension", "score", "author", "reason")) == [
        (D2, 4, None, ""),
        (D3, 5, rater.user.pk, "A typo."),
    ]
    assert Rating.objects.get(current=False).score == 2
    clip.refresh_from_db()
    assert clip.taken == 1


@pytest.mark.parametrize("scores", [{D2: 6}, {D2: 2.5}, {D2: "3"}, {D2: True}, {"task3_d1": 3}, {}])
def test_one_bad_rating_stores_none(scores):
    study = make_study()
    rater, (first, second) = add_rater(study), study.clips.all()[:2]
    with pytest.raises(InputError):
        record_ratings(study, [NewRating(rater, first, {D2: 3}), NewRating(rater, second, scores)])
    assert not study.assignments.exists()


def test_a_kits_rating_completes_its_assignment_and_keeps_its_time():
    study = make_study()
    rater = add_rater(study)
    [assignment] = hand_out(study, rater, 1)
    moment = datetime(2026, 1, 5, 12, 30, 15, tzinfo=UTC)
    record_ratings(study, [NewRating(rater, assignment.clip, {D2: 3}, rated_at=moment)], Source.KIT)

    dimension = study.challenge.protocol.dimension(D2)
    [score], columns = read_scores(counting_ratings(study), dimension, "assignment", EpochMilliseconds("rated_at"))
    assert (score, columns.tolist()) == (3, [[assignment.pk], [moment.timestamp() * 1000]])
    assert study.assignments.get().state == "done"
