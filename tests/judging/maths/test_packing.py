import pytest
from hypothesis import given
from hypothesis import strategies as st

from judging.maths.packing import Window, pack_speech, unheard_speech
from judging.maths.timing import Span, Word, clip_spans, total_seconds


@given(st.lists(st.integers(0, 2000), unique=True, max_size=14).map(sorted))
def test_windows_hold_all_the_speech_and_fit_the_recogniser(edges):
    speech = [Span(a / 10, b / 10) for a, b in zip(edges[::2], edges[1::2], strict=False)]
    windows = pack_speech(speech, 200)
    pieces = [piece for window in windows for piece in window.pieces]
    assert all(total_seconds(window.pieces) < 30 for window in windows)
    assert all(total_seconds(clip_spans(pieces, *span)) == pytest.approx(span.seconds) for span in speech)


def test_speech_far_apart_shares_one_window():
    assert len(pack_speech([Span(1, 5), Span(50, 60)], 100)) == 1


def test_a_word_stretched_over_the_join_goes_to_the_piece_where_it_ends():
    window = Window([Span(1, 3), Span(10, 12)])
    assert window.restore(Word("a", 0.5, 1)) == ("a", 1.5, 2)
    assert window.restore(Word("b", 1.4, 2.5)) == ("b", 10, 10.5)
    assert window.restore(Word("c", 9, 9.5)) == ("c", 12, 12)


def test_only_speech_without_words_is_unheard():
    words = [Word("a", 1, 2), Word("b", 2.4, 2.8)]
    assert unheard_speech([Span(1, 3), Span(6, 8)], words) == [(6, 8)]
