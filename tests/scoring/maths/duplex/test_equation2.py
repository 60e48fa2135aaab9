from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from scoring.maths.equation2 import Components, Field, Rules, score_finals


def finals(delays, competing=None, baseline=0, **settings):
    count = len(delays)
    components = Components(np.full(count, 50.0), np.full(count, 50.0), np.array(delays, dtype=float))
    return score_finals(components, Field(np.array(competing or [True] * count), baseline), Rules(**settings))


@given(st.integers(0, 10**6), st.integers(1, 4000), st.integers(1, 3))
def test_rounding_of_any_ratio_equals_exact_half_up(total, count, decimals):
    exact = int(Fraction(total, 1000 * count) * 10**decimals + Fraction(1, 2))
    assert Rules().rounded(total / 1000 / count, decimals) == exact / 10**decimals


@pytest.mark.parametrize(
    ("value", "decimals", "expected"), [((74.5 + 69.8) / 2, 1, 72.2), (0.285, 2, 0.29), (1.0005, 3, 1.001)]
)
def test_ties_round_up_whatever_their_binary_form(value, decimals, expected):
    assert Rules().rounded(value, decimals) == expected


def test_the_fastest_gets_100_and_the_baseline_its_points():
    assert finals([4, 1, 2]).delay_score.tolist() == [60, 100, 80]
    assert finals([4, 1, 2], baseline_points=50).delay_score.tolist() == [50, 100, 75]


def test_a_late_team_moves_no_anchor_and_is_held_within_the_scale():
    result = finals([2, 1, 0.1, 100], competing=[True, True, False, False])
    assert result.fastest == 1
    assert result.delay_score.tolist() == [60, 100, 100, 0]


def test_pinned_anchors_replace_the_teams():
    result = finals([2], baseline=None, pinned_fastest=1, pinned_baseline=4)
    assert result.delay_score.tolist() == [80]


@pytest.mark.parametrize(
    ("delays", "baseline"), [([2, 1], None), ([1, 2], 0), ([1, 1], 0), ([np.nan, 1], 0), ([2, 0], 0)]
)
def test_there_is_no_final_without_a_baseline_slower_than_the_fastest(delays, baseline):
    assert np.isnan(finals(delays, baseline=baseline).final).all()


def test_a_team_without_a_delay_has_no_final_and_spoils_no_other():
    result = finals([2, 1, np.nan])
    assert result.final[:2].tolist() == [52, 60]
    assert np.isnan(result.final[2])
