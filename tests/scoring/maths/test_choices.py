import numpy as np
import pytest
from scipy import stats

from scoring.maths.calibration.choices import JudgedPair, audit_choices


def test_a_small_case_worked_by_hand():
    figures = audit_choices(
        [
            JudgedPair("1", "A", "B", 1, 1, {1: 1, 2: 1}),
            JudgedPair("2", "A", "B", 1, -1, {1: -1, 2: 0}),  # It took the first side both times.
            JudgedPair("3", "A", "B", -1, 0, {1: 1, 2: -1}),
            JudgedPair("4", "A", "B", 0, 0, {}),
        ]
    )
    assert (figures.first_side.value, figures.consistency) == ((1 + 2 + 0.5 + 1) / 8, 2 / 4)
    assert (figures.agreement.value, figures.agreement.count) == ((1 + 1 + 0.5 + 0 + 1) / 5, 5)
    assert figures.one_rater == pytest.approx((1 + 1 + 0.5 + 0 + 0) / 5)
    (pair,) = figures.pairs
    assert (pair.trials, pair.judge, pair.people) == (3, 0.5, pytest.approx((1 + 0.25 + 0.5) / 3))


@pytest.mark.parametrize(("lean", "least", "most"), [(0, 0.03, 0.07), (0.6, 0.95, 1)])
def test_position_bias_is_found_and_a_better_system_is_not_mistaken_for_it(lean, least, most):
    rng, flagged = np.random.default_rng(1), []
    for _ in range(600 if lean == 0 else 50):
        choices = np.sign(rng.normal(1, 1, (100, 1)) + rng.normal([lean, -lean], 1, (100, 2))).astype(int)
        trials = [JudgedPair(str(item), "A", "B", *each, {}) for item, each in enumerate(choices.tolist())]
        flagged.append(audit_choices(trials).position_bias)
        assert flagged[-1] == (stats.ttest_rel(*choices.T).pvalue < 0.05)
    assert least <= np.mean(flagged) <= most
