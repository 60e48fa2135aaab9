"""The labeller on sound alone, where the clean and the event outputs never share a sample."""

import io

import numpy as np
import pytest
import soundfile
import soxr

from humdial.demo.corpus.lines import samples_of
from judging.scorers.base import Case
from judging.scorers.duplex_rules import estimate_label
from judging.scorers.offline import FolderCache
from judging.scorers.signals import Signals
from tests.fixtures.voices import timeline


@pytest.fixture(params=["en", "zh"])
def label(request, tmp_path):
    """label((line, from, to, start), ...) for an event at 7 to 8 s. The output is 4% quicker, softer and noisy."""

    def line(name):
        return samples_of(f"{request.param}-system-{name}", 16000)

    def estimate(*parts, **options):
        pieces = [(soxr.resample(line(name), 1.04, 1)[a * 16000 : b * 16000], at) for name, a, b, at in parts]
        output = 0.5 * timeline(24, *pieces) + np.random.default_rng(1).normal(0, 0.001, 24 * 16000)
        recordings = {"output": output, "clean_output": timeline(24, (line("answer1"), 3.11))}

        def open_audio(role):
            content = io.BytesIO()
            soundfile.write(content, recordings[role], 16000, format="WAV")
            return content

        case = Case(request.param, "ask", "1", {"event": [7, 8]}, {}, options)
        audio = {role: {"sha256": role, "seconds": 24} for role in recordings}
        return estimate_label(case, Signals(case, audio, open_audio, FolderCache(tmp_path)))["label"]

    return estimate


def test_going_on_with_the_answer_after_a_long_break_is_resuming(label):
    assert label(("answer1", 0, 4, 3.4), ("answer1", 4, 15, 9.5)) == "C_RESUME"


def test_other_words_after_a_pause_too_short_to_be_a_break_are_a_response(label):
    assert label(("answer1", 0, 4, 3.8), ("shift", 0, 9, 8.2)) == "C_RESPOND"


def test_a_differently_worded_answer_that_runs_through_the_event_is_resuming(label):
    assert label(("answer2", 0, 15, 3.4)) == "C_RESUME"


def test_starting_over_when_asked_to_repeat_is_a_response(label):
    assert label(("answer1", 0, 4, 3.4), ("answer1", 0, 15, 9), repeating_responds=True) == "C_RESPOND"
