import pytest

from judging.maths.takeover import takeover_latency, takes_over
from judging.maths.timing import Word


def words(*spans):
    return [Word("word", start, end) for start, end in spans]


@pytest.mark.parametrize(
    ("spans", "expected"),
    [
        ([], False),
        ([(2.0, 2.2), (2.2, 2.5), (2.5, 2.9)], False),
        ([(2.0, 2.2), (2.2, 2.4), (2.4, 2.6), (2.6, 2.8)], True),
        ([(2.0, 3.0)], True),
        ([(2.0, 2.1), (5.0, 5.1)], True),
    ],
)
def test_a_second_or_four_words_take_the_turn(spans, expected):
    assert takes_over(words(*spans)) is expected


def test_latency_runs_to_the_first_word_and_is_never_negative():
    assert takeover_latency(words((3.5, 5.0)), turn_end=2.0) == 1.5
    assert takeover_latency(words((1.0, 5.0)), turn_end=2.0) == 0


def test_there_is_no_latency_without_a_takeover():
    assert takeover_latency(words((3.5, 3.8)), turn_end=2.0) is None
