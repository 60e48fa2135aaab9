from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from annotation.maths.agreement import Reading, measure_agreement
from annotation.maths.simulation import Habit, simulate_panel

FIVE = range(1, 6)
N = None
KRIPPENDORFF_2011 = [
    [1, 2, 3, 3, 2, 1, 4, 1, 2, N, N, N],
    [1, 2, 3, 3, 2, 2, 4, 1, 2, 5, N, 3],
    [N, 3, 3, 3, 2, 3, 4, 2, 2, 5, 1, N],
    [1, 2, 3, 3, 2, 4, 4, 1, 2, 5, 1, N],
]
SHROUT_FLEISS_1979 = [[9, 2, 5, 8], [6, 1, 3, 2], [8, 4, 6, 8], [7, 1, 2, 6], [10, 5, 6, 9], [6, 2, 4, 7]]
small_studies = st.lists(st.lists(st.integers(1, 5), min_size=1, max_size=5), max_size=15)


def agreement_of(clips, levels=FIVE):
    """`clips` holds each clip's scores, by rater."""
    cells = [(c, score, r) for c, scores in enumerate(clips) for r, score in enumerate(scores) if score is not None]
    clip_ids, scores, rater_ids = zip(*cells, strict=True) if cells else ([], [], [])
    return measure_agreement(clip_ids, scores, levels, rater_ids)


def alpha_by_definition(clips, distance):
    shared = [scores for scores in clips if len(scores) > 1]
    pool = [score for scores in shared for score in scores]
    observed = sum(distance(a, b) / (len(scores) - 1) for scores in shared for a, b in combinations(scores, 2))
    expected = sum(distance(a, b) for a, b in combinations(pool, 2))
    return 1 - observed * (len(pool) - 1) / expected if expected else None


def test_krippendorffs_worked_example():
    found = agreement_of(zip(*KRIPPENDORFF_2011, strict=True))
    assert (found.alpha_nominal, found.alpha_ordinal, found.alpha_interval) == pytest.approx(
        (0.7434210526, 0.8153875038, 0.8491071429)
    )
    assert found.ac2_quadratic == pytest.approx(0.9140007236)
    assert found.exact == pytest.approx(9 / 11)
    assert found.icc_absolute is None


def test_shrout_and_fleiss_worked_example():
    found = agreement_of(SHROUT_FLEISS_1979, range(1, 11))
    iccs = [found.icc_one_way, found.icc_absolute, found.icc_consistency]
    assert [icc.single for icc in iccs] == pytest.approx([0.1657417684, 0.2897637795, 0.7148407148])
    assert [icc.average for icc in iccs] == pytest.approx([0.4427971337, 0.6200505476, 0.9093155424])


@pytest.mark.parametrize(
    ("clips", "reading"),
    [([], Reading.NO_OVERLAP), ([[1], [5]], Reading.NO_OVERLAP), ([[4, 4], [4, 4], [2]], Reading.NO_VARIANCE)],
)
def test_no_overlap_or_no_variance_is_undefined_rather_than_perfect(clips, reading):
    found = agreement_of(clips)
    assert (found.alpha_ordinal, found.alpha_interval, found.ac2_quadratic, found.icc_one_way) == (None,) * 4
    assert found.reading is reading


def test_within_one_counts_levels_of_the_scale():
    found = agreement_of([[1, 3], [1, 5], [5, 5], [1]], levels=[1, 3, 5])
    assert (found.exact, found.within_one) == pytest.approx((1 / 3, 2 / 3))
    assert found.histogram == (3, 1, 3)


@settings(max_examples=80, derandomize=True, deadline=None)
@given(small_studies)
def test_sums_of_squares_give_what_counting_pairs_gives(clips):
    pool = [score for scores in clips if len(scores) > 1 for score in scores]

    def ordinal_distance(a, b):
        return (sum(min(a, b) <= score <= max(a, b) for score in pool) - (pool.count(a) + pool.count(b)) / 2) ** 2

    close = [np.mean([abs(a - b) <= 1 for a, b in combinations(scores, 2)]) for scores in clips if len(scores) > 1]
    found = agreement_of(clips)
    assert found.alpha_nominal == pytest.approx(alpha_by_definition(clips, lambda a, b: a != b), abs=1e-9)
    assert found.alpha_interval == pytest.approx(alpha_by_definition(clips, lambda a, b: (a - b) ** 2), abs=1e-9)
    assert found.alpha_ordinal == pytest.approx(alpha_by_definition(clips, ordinal_distance), abs=1e-9)
    assert found.within_one == pytest.approx(np.mean(close) if close else None)


def test_the_interval_of_alpha_covers_the_true_value():
    rng = np.random.default_rng(1)

    def study(clips):
        scores = np.clip(np.rint(rng.normal(3.5, 0.7, (clips, 1)) + rng.normal(0, 0.7, (clips, 3))), 1, 5)
        return measure_agreement(np.repeat(np.arange(clips), 3), scores.ravel(), FIVE, np.tile([0, 1, 2], clips))

    truth = study(50_000).alpha_ordinal
    covered = [low <= truth <= high for low, high in (study(60).alpha_ordinal_range for _ in range(300))]
    assert 0.92 <= np.mean(covered) <= 0.98


@pytest.mark.parametrize(
    ("habit", "team_sd", "reading"),
    [(Habit.HONEST, 0.0, Reading.CLIPS_ALIKE), (Habit.RANDOM, 0.0, Reading.POOR), (Habit.HONEST, 3.0, Reading.GOOD)],
)
def test_low_alpha_on_similar_clips_is_told_from_real_disagreement(habit, team_sd, reading):
    scores = simulate_panel([habit] * 10, np.random.default_rng(3), centre=3.5, team_sd=team_sd)
    assert measure_agreement(scores.clips, scores.values, FIVE, scores.raters).reading is reading
