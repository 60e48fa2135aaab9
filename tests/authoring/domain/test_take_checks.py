import numpy as np
import pytest

from authoring.domain.take_checks import check_audio
from authoring.domain.take_transcripts import error_rate
from challenge.common.problems import InputError
from tests.fixtures.actors import spoken, wav_of

VOICES = ["en-user-ask", "en-user-backchannel", "zh-user-deny", "zh-other-third"]
SPOILED = {
    None: spoken,
    "clipped": lambda name: np.clip(spoken(name) / np.abs(spoken(name)).max() * 2, -1, 1),
    "quiet": lambda name: spoken(name, noise_db=-100) * 0.04,
    "noisy": lambda name: spoken(name, noise_db=-38),
    "cut": lambda name: spoken(name)[np.abs(spoken(name)[:12_000]).argmax() :],
    "gap": lambda name: np.concatenate([spoken(name, after=3), spoken(name)]),
}


@pytest.mark.parametrize("fault", SPOILED)
def test_each_fault_is_found_and_no_other(fault):
    found = {name: check_audio(wav_of(SPOILED[fault](name)), {}).faults for name in VOICES}
    assert found == dict.fromkeys(VOICES, [fault] if fault else [])


def test_what_the_browser_or_the_file_did_is_a_fault_too():
    assert check_audio(wav_of(spoken()), {"noiseSuppression": True}).faults == ["processed"]
    assert check_audio(wav_of(spoken(rate=8000), 8000), {}).faults == ["narrow"]
    assert check_audio(wav_of(spoken())[:-1000], {}).faults == ["damaged"]


def test_a_studio_may_trim_its_files_and_use_one_channel_of_two():
    voice = spoken(before=0, after=0)
    checked = check_audio(wav_of(np.stack([0 * voice, voice], axis=1), subtype="FLOAT"), {}, trimmed=True)
    assert checked.faults == []
    assert np.array_equal(checked.samples, voice.astype(np.float32))


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (wav_of(np.zeros(16_000)), "No speech"),
        (wav_of(np.zeros(0)), "No speech"),
        (wav_of(np.random.default_rng(0).normal(0, 0.01, 16_000)), "No speech"),
        (wav_of(np.zeros(121 * 8000), 8000), "at most 120 seconds"),
        (b"not audio", "cannot be decoded"),
    ],
    ids=["silence", "empty", "noise", "long", "text"],
)
def test_what_cannot_be_a_take_is_refused_by_name(data, cause):
    with pytest.raises(InputError, match=f"a.wav: .*{cause}"):
        check_audio(data, {}, file="a.wav")


@pytest.mark.parametrize(
    ("line", "transcript", "expected"),
    [
        ("I was [break] wondering, really!", "i was Wondering really", 0),
        ("one two three four", "one three for five", 3 / 4),
        ("明天会下雨吗？", "明天下雪吗", 2 / 6),
        ("Okay.", "", 1),
        ("Okay.", "no no no", 3),
    ],
)
def test_the_error_rate_counts_words_or_chinese_characters(line, transcript, expected):
    assert error_rate(line, transcript) == pytest.approx(expected)
