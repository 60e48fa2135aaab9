from itertools import pairwise

from hypothesis import given, settings
from hypothesis import strategies as st

from judging.maths.segmentation import answer_window, vote_on_turns


def test_a_turn_is_the_median_of_its_proposals_and_a_lone_one_is_dropped():
    assert vote_on_turns([(0, 10), (20, 30), (1, 9), (50, 55), (2, 14), (22, 30)]) == [(1, 10), (21, 30)]


def test_turns_that_overlap_a_little_are_merged():
    assert vote_on_turns([(0, 10), (9, 20), (0, 10), (9, 20)]) == [(0, 20)]


def test_the_denominator_decides_whether_a_long_proposal_joins_a_short_one():
    assert vote_on_turns([(0, 2), (0, 10)], "proposal") == []
    assert vote_on_turns([(0, 2), (0, 10)], "shorter") == [(0, 6)]
    assert vote_on_turns([(0, 10), (0, 2)], "union") == []


@settings(derandomize=True, max_examples=50)
@given(st.lists(st.tuples(st.floats(0, 100), st.floats(0.1, 20)), max_size=25))
def test_turns_come_in_order_and_never_overlap(proposals):
    turns = vote_on_turns([(start, start + length) for start, length in proposals])
    assert all(earlier[1] <= later[0] for earlier, later in pairwise(turns))
    assert len(turns) <= len(proposals) // 2


def test_a_window_runs_to_the_end_of_the_next_turn():
    turns = [(0, 5), (20, 30), (60, 70)]
    assert [answer_window(turns, index, 120) for index in range(3)] == [(0, 30), (20, 70), (60, 120)]
    assert answer_window(turns, 1, 120, released=True) == (20, 120)
