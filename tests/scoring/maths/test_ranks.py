from hypothesis import given
from hypothesis import strategies as st

from scoring.maths.ranks import holm, rank, rank_ranges


def test_equal_values_share_a_rank_and_the_next_is_skipped():
    assert rank({"a": 4.0, "b": 3.5, "c": 3.5, "d": 1.0}) == {"a": 1, "b": 2, "c": 2, "d": 4}


def test_holm_stops_at_the_first_test_that_fails():
    # 0.03 fails against 0.05 / 2, so 0.04 is not tried against 0.05.
    assert holm([0.01, 0.04, 0.03, 0.005]) == [True, False, False, True]


@given(st.lists(st.floats(0, 1), max_size=30))
def test_holm_finds_all_that_bonferroni_does_and_nothing_that_a_plain_test_does_not(p_values):
    for p_value, holds in zip(p_values, holm(p_values), strict=True):
        assert (p_value <= 0.05 / len(p_values)) <= holds <= (p_value <= 0.05)


def test_a_rank_range_leaves_out_the_places_of_clearly_better_and_worse_systems():
    ranges = rank_ranges("abcd", [("a", "c"), ("a", "d"), ("b", "d"), ("c", "d")])
    assert ranges == {"a": (1, 2), "b": (1, 3), "c": (2, 3), "d": (4, 4)}
