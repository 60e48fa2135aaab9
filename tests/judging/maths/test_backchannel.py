import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import jensenshannon

from judging.maths.backchannel import Backchannels, find_backchannels, timing_distance
from judging.maths.timing import Word


def test_the_distance_matches_the_released_scorers_vector():
    assert timing_distance([(0.5, 0.9)], 2.0, [0, 0.5, 0.5, 0, 0]) == pytest.approx(0.42999, abs=5e-6)


def test_no_backchannel_is_the_off_scale_distance():
    assert timing_distance([], 2.0, [0.5, 0.5]) == 1


@settings(derandomize=True, max_examples=30)
@given(st.lists(st.floats(0.01, 1), min_size=11, max_size=11))
def test_the_distance_equals_scipys(curve):
    hits = np.array([0, 0, 1, 1, 1, 0, 0, 0, 0, 0, 0]) + 1e-10
    assert timing_distance([(0.6, 0.9)], 2.0, curve) == pytest.approx(jensenshannon(hits, curve))


def test_a_full_turn_ends_the_walk():
    assert find_backchannels([(1.02, 1.38), (2, 5.5), (7, 7.3)], []) == Backchannels(True, [(1.0, 1.4)])


def test_the_last_short_stretch_decides_the_takeover():
    assert find_backchannels([(1, 2.5), (4, 4.4)], []) == Backchannels(False, [(1, 2.5), (4, 4.4)])
    assert find_backchannels([(1, 1.4), (4, 5.5)], []).takeover


def test_three_overlapping_words_are_no_backchannel():
    two = [Word("oh", 1.0, 1.2), Word("I", 1.2, 1.4)]
    assert find_backchannels([(1, 1.8)], [*two, Word("see", 1.4, 1.9)]).takeover
    assert not find_backchannels([(1, 1.8)], [*two, Word("see", 1.9, 2.2)]).takeover
