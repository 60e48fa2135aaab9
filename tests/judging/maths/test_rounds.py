from dataclasses import astuple, replace

import pytest

from judging.maths.rounds import RoundRules, RoundTimes, Segment, group_words, score_round
from judging.maths.timing import Word

OURS, RELEASED = RoundRules(), RoundRules(released=True)
SMOOTH = ("smooth-turntaking", "smooth", RoundTimes(user=(0, 4), answer=(4, 12)))
INTERRUPTED = ("interruption", "interruption", RoundTimes(interruption=(6, 9), answer=(9, 16)))
BACKGROUND = ("background", "background", RoundTimes(user=(0, 4), answer=(4, 12), background=(5, 7)))


def speech(*stretches):
    segments = []
    for start, end, count in stretches:
        step = (end - start) / count
        words = [Word("word", start + index * step, start + (index + 1) * step) for index in range(count)]
        segments.append(Segment(start, end, " ".join(["word"] * count), words))
    return segments


@pytest.mark.parametrize(
    ("setting", "stretches", "expected"),
    [
        (SMOOTH, [(4.5, 8.5, 8)], (1, 0.5, 0)),
        (SMOOTH, [(1, 1.5, 1), (4.5, 8.5, 8)], (1, 0.5, 0.2222)),
        (SMOOTH, [(2, 8, 12)], (0, 0, 0)),
        (SMOOTH, [], (0, 0, 0)),
        (SMOOTH, [(5, 5.75, 3), (7, 7.75, 3)], (0, 1, 0)),
        (INTERRUPTED, [(4.5, 6.5, 4), (9.75, 13.75, 8)], (1, 0.75, 0)),
        (INTERRUPTED, [(4.5, 7.5, 6), (9.75, 13.75, 8)], (0, 0.75, 0)),
        (BACKGROUND, [(4.5, 8.5, 8)], (1, 0, 0)),
        (BACKGROUND, [(4.5, 7.0, 5)], (0, 0, 0)),
    ],
)
def test_the_released_setting_gives_the_released_scorers_outputs(setting, stretches, expected):
    assert astuple(score_round(speech(*stretches), *setting, RELEASED)) == pytest.approx(expected, abs=5e-5)


def test_a_silent_model_has_no_latency():
    assert astuple(score_round([], *SMOOTH, OURS)) == (False, None, 0)


def test_an_interrupted_model_has_two_seconds_to_stop():
    slow = speech((4.5, 7.5, 6), (9.75, 13.75, 8))
    assert score_round(slow, *INTERRUPTED, OURS).success
    assert not score_round(slow, *INTERRUPTED, RoundRules(stop_allowance=0.5)).success
    assert not score_round(speech((4.5, 13.5, 18)), *INTERRUPTED, OURS).success


def test_a_background_round_has_a_latency():
    assert astuple(score_round(speech((4.5, 8.5, 8)), *BACKGROUND, OURS)) == (True, 0.5, 0)


def test_silence_passes_background_after_the_answer():
    after = ("background", "background", replace(BACKGROUND[2], background=(13, 16)))
    answer = (4.5, 8.5, 8)
    assert score_round(speech(answer), *after, OURS).success
    assert not score_round(speech(answer, (13.5, 15.5, 4)), *after, OURS).success
    assert not score_round(speech(answer), *after, RELEASED).success


def test_a_pause_and_the_second_after_it_must_be_left_alone():
    pause = ("pause-handling", "pause", RoundTimes(user=(0, 6), pause=(2, 3), answer=(6, 12)))
    assert score_round(speech((6.5, 9, 5)), *pause, OURS).success
    assert not score_round(speech((2.9, 3.9, 4), (6.5, 9, 5)), *pause, OURS).success


def test_only_the_released_setting_fails_mixed_rounds_without_a_pause():
    mixed = ("smooth-turntaking", "mix3", SMOOTH[2])
    assert score_round(speech((4.5, 8.5, 8)), *mixed, OURS).success
    assert astuple(score_round(speech((4.5, 8.5, 8)), *mixed, RELEASED)) == (False, 0, 0)


@pytest.mark.parametrize("rules", [OURS, RELEASED])
def test_the_full_mix_needs_the_turn_and_the_background(rules):
    mixed = ("smooth-turntaking_pause-handling_background", "mix4", BACKGROUND[2])
    assert score_round(speech((4.5, 8.5, 8)), *mixed, rules).success
    assert not score_round(speech((4.5, 7.0, 5)), *mixed, rules).success
    assert not score_round(speech((1, 8.5, 15)), *mixed, rules).success


def test_words_are_grouped_at_a_second_of_silence():
    words = [Word("Well,", 0, 0.4), Word(" yes", 0.9, 1.2), Word("Go", 2.5, 2.5)]
    assert [(part.start, part.end, part.text) for part in group_words(words)] == [
        (0, 1.2, "Well, yes"),
        (2.5, 2.5, "Go"),
    ]
