from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from judging.maths.timing import Span, merge_spans, response_intervals, stop_intervals, time_first_response


def spans(*pairs):
    return [Span(*pair) for pair in pairs]


speech = st.lists(st.integers(0, 400), unique=True, max_size=12).map(
    lambda edges: [Span(a / 10, b / 10) for a, b in zip(sorted(edges)[::2], sorted(edges)[1::2], strict=False)]
)


def test_a_gap_of_exactly_the_limit_is_merged_and_a_longer_one_is_not():
    assert merge_spans(spans((0, 1), (1.5, 2), (2.501, 3)), 0.5) == spans((0, 2), (2.501, 3))


def test_stop_intervals_are_all_overlaps_and_touching_is_none():
    assert stop_intervals(spans((0, 3), (4, 5), (7, 8)), spans((1.5, 4.7), (8, 9))) == spans((1.5, 3), (4, 4.7))


def test_of_overlaps_that_end_in_one_millisecond_the_shorter_stays():
    assert stop_intervals(spans((0, 5)), spans((1, 2.0001), (2.0002, 2.0004))) == spans((2, 2))


def test_a_response_needs_an_onset_strictly_after_the_user_stops():
    assert response_intervals(spans((0, 2)), spans((2, 3), (4, 5))) == spans((2, 4))
    assert response_intervals(spans((0, 2)), spans((1, 3))) == []


def test_of_user_spans_that_share_an_onset_the_latest_stays():
    assert response_intervals(spans((0, 1), (2, 3)), spans((4, 5))) == spans((3, 4))


@pytest.mark.parametrize(
    ("onset", "zero_counts", "delay", "waited"),
    [
        (2.3, False, 0.3, True),
        (2, False, None, False),
        (2, True, 0, False),
        (1, True, None, False),
        (None, True, None, None),
    ],
)
def test_first_response(onset, zero_counts, delay, waited):
    assert time_first_response(onset, 2, zero_counts=zero_counts) == (onset, delay, waited)


@given(speech, speech)
def test_stop_intervals_cover_exactly_the_moments_when_both_speak(user, system):
    def moments(found):
        return {tenth for start, end in found for tenth in range(round(start * 10), round(end * 10))}

    assert moments(stop_intervals(user, system)) == moments(user) & moments(system)


@given(speech, speech)
def test_nobody_stops_or_starts_inside_a_response_interval(user, system):
    intervals = response_intervals(user, system)
    edges = [span.end for span in user] + [span.start for span in system]
    assert not any(start < edge < end for start, end in intervals for edge in edges)
    assert all(earlier.end < later.end for earlier, later in pairwise(intervals))
