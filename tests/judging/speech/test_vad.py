import numpy as np
import pytest
from faster_whisper.vad import VadOptions, get_speech_timestamps, get_vad_model

from judging.speech.silero import FRAME, load_silero, read_weights
from judging.speech.vad import find_speech, spans_from_probabilities
from tests.fixtures.voices import timeline

DEFAULTS = VadOptions(threshold=0.5, min_speech_duration_ms=250, min_silence_duration_ms=100, speech_pad_ms=30)


@pytest.mark.parametrize("noise", [0, 0.003])
def test_the_rearranged_network_agrees_with_the_original_graph(noise):
    samples = timeline(640 * FRAME / 16000, ("en-system-answer1", 1), ("zh-user-ask", 15))
    samples += np.random.default_rng(1).normal(0, noise, len(samples)).astype(np.float32)
    ours, original = load_silero().speech_probabilities(samples), get_vad_model()(samples.copy())
    computed = np.flatnonzero(ours)[:-1]  # faster-whisper blanks the end of the last frame
    assert len(computed) > 540
    np.testing.assert_allclose(ours[computed], original[computed], atol=1e-4)
    expected = [(span["start"] / 16000, span["end"] / 16000) for span in get_speech_timestamps(samples, DEFAULTS)]
    assert find_speech(samples) == expected
    assert len(expected) >= 2


@pytest.mark.parametrize("length", [0, 1, 512, 80_000])
def test_silence_and_noise_hold_no_speech(length):
    assert find_speech(np.zeros(length, np.float32)) == []
    assert find_speech(np.random.default_rng(1).normal(0, 0.01, length).astype(np.float32)) == []


@pytest.mark.parametrize(
    ("frames", "expected"),
    [
        ([0] * 5 + [1] * 7 + [0] * 9, []),  # 224 ms is too short
        ([0] * 5 + [1] * 8 + [0] * 9, [(0.13, 0.446)]),
        ([1] * 8 + [0] * 4 + [1] * 8, [(0, 0.64)]),  # too short a silence
        ([1] * 8 + [0] * 5 + [1] * 8, [(0, 0.286), (0.386, 0.672)]),
        ([0.4] * 5 + [0.5] + [0.4] * 14, [(0.13, 0.64)]),  # between the thresholds nothing changes
    ],
)
def test_probabilities_become_spans(frames, expected):
    assert spans_from_probabilities(frames, FRAME, len(frames) * FRAME) == expected


def test_other_weights_are_refused(tmp_path):
    (tmp_path / "silero.onnx").write_bytes(b"a later version")
    with pytest.raises(RuntimeError, match=r"is not Silero VAD 6\.0"):
        read_weights(tmp_path / "silero.onnx")
