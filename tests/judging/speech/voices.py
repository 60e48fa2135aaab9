"""Recordings put together from the corpus's lines, and a model to hear them."""

import numpy as np
import pytest
from huggingface_hub import snapshot_download

from humdial.demo.corpus.lines import samples_of
from judging.speech.whisper import MODEL_FILES


def timeline(seconds, *parts, rate=16000):
    """Each part is (samples or a line's name, start)."""
    samples = np.zeros(round(seconds * rate), np.float32)
    for part, start in parts:
        sound = samples_of(part, rate) if isinstance(part, str) else part
        samples[round(start * rate) :][: len(sound)] += sound
    return samples


def tiny_whisper():
    """The model's name, once it has been fetched. Skips the test on a machine that cannot reach the hub."""
    try:
        snapshot_download("openai/whisper-tiny", allow_patterns=MODEL_FILES, etag_timeout=5)
    except OSError as error:
        pytest.skip(f"openai/whisper-tiny cannot be downloaded: {error}")
    return "openai/whisper-tiny"
