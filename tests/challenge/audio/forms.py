"""Audio in the forms in which speech models and their servers write it. The voices are the simulated corpus's."""

import io
import struct

import av
import numpy as np
import soundfile
import soxr

from tests.judging.speech.voices import timeline

RATE = 24_000
LIST = b"LIST" + struct.pack("<I", 2012) + b"INFOICMT" + struct.pack("<I", 2000) + b"made by a model\xa1" * 125
ID3 = b"ID3\x03\x00\x00\x00\x00\x10\x00" + b"TIT2\x00\x00\x00\x05\x00\x00\x00\xc4\xe3\xba\xc3".ljust(2048, b"\0")
ID3_V1 = b"TAG" + b"A title".ljust(125, b"\xff")


def voice(line="en-system-answer1", seconds=4.0, start=0.5):
    """Whole 16-bit values, so that every lossless form holds them exactly."""
    return np.round(timeline(30, (line, start), rate=RATE)[: round(seconds * RATE)] * 2**15) / np.float32(2**15)


def encode(samples, rate=RATE, container="WAV", subtype=None):
    file = io.BytesIO()
    soundfile.write(file, samples, rate, format=container, subtype=subtype)
    return file.getvalue()


def stating(wav, length):
    """The WAV file with this in both of its length fields."""
    at, field = wav.index(b"data") + 4, struct.pack("<I", length)
    return wav[:4] + field + wav[8:at] + field + wav[at + 4 :]


def joined(samples, write=encode, pieces=2, between=b""):
    return between.join(write(piece) for piece in np.array_split(samples, pieces))


def appended(samples, between=b""):
    """Only the first half has a header, which gives the length of that half."""
    first, second = map(encode, np.array_split(samples, 2))
    return first + between + second[second.index(b"data") + 8 :]


def flac_stating(samples, count=0):
    """An encoder that cannot seek back leaves the frame sizes, the count and the checksum at 0."""
    flac = bytearray(encode(samples, container="FLAC"))
    flac[12:18], flac[22:42] = bytes(6), count.to_bytes(4, "big") + bytes(16)
    return bytes(flac)


def compress(samples, container, codec, rate=48_000, keep=lambda seconds: True, **options):
    """`keep` says by its time whether a packet is written."""
    file = io.BytesIO()
    planes = np.ascontiguousarray(np.atleast_2d(soxr.resample(samples, RATE, rate).T))
    layout = "mono" if len(planes) == 1 else "stereo"
    frame = av.AudioFrame.from_ndarray(planes, format="fltp", layout=layout)
    frame.sample_rate, frame.pts = rate, 0
    with av.open(file, "w", format=container, options=options) as output:
        stream = output.add_stream(codec, rate=rate, layout=layout)
        packets = [*stream.encode(frame), *stream.encode(None)]
        output.mux([packet for packet in packets if keep(packet.pts * packet.time_base)])
    return file.getvalue()


def m4a(samples):
    return compress(samples, "ipod", "aac")


def webm(samples, **options):
    return compress(samples, "webm", "libopus", **options)


def mp3(samples):
    return encode(samples, container="MP3")


def floats(samples, scale):
    return encode(samples * np.float32(scale), subtype="FLOAT")
