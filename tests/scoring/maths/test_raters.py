import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from scoring.maths.intervals import NO_RATER, estimate_mean
from scoring.maths.raters import means_without_each_rater, remove_rater_bias


@given(st.lists(st.tuples(st.integers(1, 5), st.integers(0, 5), st.integers(NO_RATER, 3)), min_size=1, max_size=30))
def test_leaving_out_each_rater_at_once_equals_doing_it_one_by_one(rows):
    scores, items, raters = np.array(rows).T
    at_once = means_without_each_rater(scores.astype(float), items, raters, 4)
    for rater in range(4):
        kept = raters != rater
        if kept.any():
            mean = estimate_mean(scores[kept].astype(float), items[kept], raters[kept]).value
            assert at_once[rater] == pytest.approx(float(mean))
        else:
            assert np.isnan(at_once[rater])


def test_a_team_heard_mostly_by_a_lenient_rater_loses_that_advantage():
    teams = np.array([0, 0, 0, 0, 1, 1, 1, 1])
    items = np.array([0, 1, 2, 0, 0, 1, 2, 0])
    raters = np.array([0, 0, 0, 1, 1, 1, 1, 0])
    scores = np.where(raters == 0, 4.0, 3.0)
    assert remove_rater_bias(scores, teams, items, raters) == pytest.approx([3.5] * 8, abs=1e-5)
