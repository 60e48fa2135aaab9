"""Checked against libsndfile, which reads and writes Ogg pages with other code."""

import io

import numpy as np
import pytest
import soundfile

from benchmarks.harness.stand_in_streams import tone
from driving.adapters.sockets.ogg_opus import RATE, OpusReader, OpusWriter
from driving.interfaces.speech import Speech

PCM = bytes(RATE // 2) + tone(0.23) + bytes(2 * RATE * 8 // 25)  # loud from 0.25 to 0.48 s of 0.8


def loud_span(samples):
    loud = np.flatnonzero(np.abs(samples) > 0.1) / RATE
    return loud[0], loud[-1]


def test_each_step_comes_out_at_once_and_others_can_read_the_stream():
    writer, reader = OpusWriter(), OpusReader()
    pieces = [writer.write(PCM[start : start + 3840]) for start in range(0, len(PCM), 3840)]
    assert [len(reader.read(piece)) for piece in pieces] == [3840] * 10
    samples, rate = soundfile.read(io.BytesIO(b"".join(pieces)))
    assert (rate, loud_span(samples)) == (RATE, pytest.approx((0.25, 0.48), abs=0.002))


@pytest.mark.parametrize("size", [1, 100, 10**6])
def test_a_stream_may_be_cut_anywhere(size):
    file, reader = io.BytesIO(), OpusReader()
    soundfile.write(file, Speech.from_pcm(PCM, RATE).samples, RATE, format="OGG", subtype="OPUS", compression_level=0)
    stream = file.getvalue()
    pcm = b"".join(reader.read(stream[start : start + size]) for start in range(0, len(stream), size))
    assert loud_span(Speech.from_pcm(pcm, RATE).samples) == pytest.approx((0.2565, 0.4865), abs=0.002)
