import numpy as np
import pytest
import soxr

from challenge.audio.channels import choose_channel, parse_channel
from challenge.audio.decoding import Sound, decode_sound
from challenge.common.problems import InputError
from tests.fixtures import audio_forms
from tests.fixtures.audio_forms import RATE

USER, SYSTEM, OTHER = (
    audio_forms.voice("en-user-q1", start=0.1),
    audio_forms.voice(start=1),
    audio_forms.voice("zh-system-answer2"),
)
SILENCE = np.zeros_like(USER)
HEARD = Sound(soxr.resample(USER, RATE, 16_000)[:, None], 16_000)


def choose(*channels, wanted="", heard=HEARD):
    choice = choose_channel(Sound(np.stack(channels, axis=1), RATE), wanted, lambda: heard)
    return choice.channel, str(choice.warning or "")


@pytest.mark.parametrize("channels", [[SYSTEM], [SYSTEM, SYSTEM], [SYSTEM, SYSTEM / 2], [SILENCE, SILENCE]])
def test_channels_that_say_the_same_need_no_choice(channels):
    assert choose(*channels) == (None, "")


@pytest.mark.parametrize(
    ("channels", "used", "cause"),
    [
        ([USER, SYSTEM], 1, "the left channel is the input, so only the right"),
        ([SYSTEM, USER], 0, "the right channel is the input, so only the left"),
        ([np.roll(USER, 7001) / 10, SYSTEM], 1, "the left channel is the input"),
        ([USER, SYSTEM + USER / 30], 1, "the left channel is the input"),
        ([USER, SILENCE], 1, "the left channel is the input"),
        ([USER + SYSTEM, SYSTEM], 1, "the left channel is the input"),
        ([USER, SILENCE, SYSTEM, SYSTEM], 2, "only channel 3 is used"),
        ([SILENCE, SYSTEM], None, "differ, and are mixed"),
        ([SYSTEM, -SYSTEM], 0, "cancel each other out, so only the left"),
        ([OTHER, SYSTEM], None, "differ, and are mixed"),
        ([USER, OTHER, SYSTEM], None, "mixed, though the left channel is the input"),
    ],
)
def test_channels_that_differ_are_never_mixed_without_a_word(channels, used, cause):
    channel, warning = choose(*channels)
    assert channel == used
    assert cause in warning
    assert "--channel" in warning


def test_the_input_is_found_after_lossy_coding():
    output = decode_sound(audio_forms.m4a(np.c_[USER, SYSTEM]))
    assert choose_channel(output, "", lambda: HEARD).channel == 1


def test_a_mix_of_user_and_system_is_named():
    assert "Every channel holds the input" in choose(USER + SYSTEM, USER + SYSTEM)[1]


def test_without_the_input_no_side_is_guessed():
    channel, warning = choose(USER, SYSTEM, heard=None)
    assert (channel, "are mixed" in warning) == (None, True)


def test_the_users_choice_is_followed():
    assert choose(USER, SYSTEM, wanted="right") == (1, "")
    assert choose(USER, OTHER, SYSTEM, wanted="3") == (2, "")
    assert choose(USER, SYSTEM, wanted="mix") == (None, "")
    assert choose(SYSTEM, wanted="right") == choose(SYSTEM, SYSTEM, wanted="right") == (None, "")
    channel, warning = choose(USER, SYSTEM, wanted="left")
    assert (channel, "chosen channel holds the input" in warning) == (0, True)


def test_a_number_that_could_mean_either_side_is_refused():
    assert (parse_channel(" Right"), parse_channel(None)) == ("right", "")
    for number in (0, "0", 1, "2"):
        with pytest.raises(InputError, match="one of: left, right"):
            parse_channel(number)
