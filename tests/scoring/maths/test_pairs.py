from itertools import combinations

import numpy as np
import pytest

from scoring.maths import pairs
from scoring.maths.intervals import NO_RATER, estimate_mean


def estimate(random, rated):
    """On some of the items, by some of the raters, with a few penalties."""
    items = random.permutation(12)[: random.integers(3, 12)].repeat(3)
    raters = np.where(
        random.random(len(items)) < rated, random.integers(0, 3, len(items)) + random.integers(4), NO_RATER
    )
    return estimate_mean(random.integers(1, 6, len(items)).astype(float), items, raters)


@pytest.mark.parametrize("rated", [0, 0.3, 1])
def test_all_pairs_at_once_have_the_errors_of_each_pair_alone(rated, monkeypatch):
    monkeypatch.setattr(pairs, "COLUMNS_AT_ONCE", 7)
    random = np.random.default_rng(1)
    estimates = [each for each in (estimate(random, rated * (n > 0)) for n in range(15)) if each.errors]
    gaps = [(first - second).errors for first, second in combinations(estimates, 2)]

    found = pairs.subtract_pairs([each.errors for each in estimates])

    assert len(gaps) > 50
    assert found.standard_errors == pytest.approx([gap.variance() ** 0.5 for gap in gaps], rel=1e-12)
    assert found.degrees_of_freedom.tolist() == [gap.degrees_of_freedom() for gap in gaps]


def test_teams_with_the_same_scores_differ_with_no_error_at_all():
    errors = estimate(np.random.default_rng(2), 1).errors
    assert pairs.subtract_pairs([errors, errors]).standard_errors.tolist() == [0]
