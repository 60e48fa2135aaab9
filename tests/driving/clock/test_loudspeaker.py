import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from driving.clock.loudspeaker import Loudspeaker

RATE = 10


def pcm(*samples):
    return np.array(samples, "<i2").tobytes()


def heard(loudspeaker, seconds):
    return np.frombuffer(loudspeaker.heard(0, seconds), "<i2").tolist()


def test_a_piece_starts_at_its_arrival_or_at_the_end_of_the_queue():
    loudspeaker = Loudspeaker(RATE)
    starts = [loudspeaker.play(0.1, pcm(1, 2)), loudspeaker.play(0.1, pcm(3)), loudspeaker.play(0.6, pcm(4))]
    assert starts == [0.1, 0.3, 0.6]
    assert heard(loudspeaker, 0.9) == [0, 1, 2, 3, 0, 0, 4, 0, 0]
    assert heard(loudspeaker, 0.3) == [0, 1, 2]


def test_a_stop_says_how_much_was_played_of_each_reply_that_lost_audio():
    loudspeaker = Loudspeaker(RATE)
    loudspeaker.play(0.0, pcm(1), "whole")
    loudspeaker.play(0.1, pcm(2), "cut")
    loudspeaker.play(0.4, pcm(3, 4, 5), "cut")
    loudspeaker.play(0.4, pcm(6), "unheard")
    assert loudspeaker.stop(0.5) == {"cut": 0.2, "unheard": 0}
    assert loudspeaker.stop(0.5) == {}
    loudspeaker.play(0.6, pcm(7), "next")
    assert heard(loudspeaker, 0.8) == [1, 2, 0, 0, 3, 0, 7, 0]


def test_a_sample_may_be_split_between_two_pieces():
    loudspeaker = Loudspeaker(RATE)
    loudspeaker.play(0, pcm(1000, 2000)[:3])
    loudspeaker.play(0.3, pcm(2000, 3000)[1:])
    assert heard(loudspeaker, 0.5) == [1000, 0, 0, 2000, 3000]


@settings(max_examples=50, derandomize=True)
@given(st.lists(st.none() | st.lists(st.integers(1, 99), max_size=5), max_size=30))
def test_it_agrees_with_a_player_that_takes_one_sample_at_a_time(arrivals):
    loudspeaker, queue, played = Loudspeaker(RATE), [], []
    for moment, samples in enumerate(arrivals):
        if samples is None:
            loudspeaker.stop(moment / RATE)
            queue = []
        else:
            loudspeaker.play(moment / RATE, pcm(*samples))
            queue += samples
        played.append(queue.pop(0) if queue else 0)
    assert heard(loudspeaker, len(arrivals) / RATE) == played
