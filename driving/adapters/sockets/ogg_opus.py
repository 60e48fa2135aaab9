"""Mono Ogg Opus as a live stream (RFC 3533 and RFC 7845).

FFmpeg codes the audio. The pages are made here, since its muxer holds one back, which would add to every delay.
"""

import struct
import zlib
from collections.abc import Iterator

import av
import numpy as np

from driving.interfaces.speech import Speech

RATE = 24_000
_OPUS_RATE = 48_000  # at which Opus counts and decodes, whatever was put in
_FRAME_SAMPLES = RATE // 50
_PAGE = struct.Struct("<4sBBqIIIB")  # mark, version, flags, position, stream, number, checksum, segments
_FULL_SEGMENT = 255
_MIRRORED = bytes(int(f"{byte:08b}"[::-1], 2) for byte in range(256))


class OpusWriter:
    def __init__(self) -> None:
        self._codec = av.CodecContext.create("libopus", "w")
        self._codec.sample_rate, self._codec.layout, self._codec.format = RATE, "mono", "s16"
        self._codec.bit_rate = 48_000
        self._codec.options = {"compression_level": "3"}  # many sessions share one core
        self._codec.open()
        self._pages = self._samples = 0
        self._headers = self._page(self._codec.extradata or b"") + self._page(b"OpusTags" + bytes(8))

    def write(self, pcm: bytes) -> bytes:
        """The pages for this PCM, which holds whole frames of 20 ms."""
        pages, self._headers = self._headers, b""
        for samples in np.frombuffer(pcm, "<i2").reshape(-1, 1, _FRAME_SAMPLES):
            frame = av.AudioFrame.from_ndarray(samples, format="s16", layout="mono")
            frame.sample_rate, frame.pts = RATE, self._samples
            self._samples += _FRAME_SAMPLES
            pages += b"".join(self._page(bytes(packet)) for packet in self._codec.encode(frame))
        return pages

    def _page(self, packet: bytes) -> bytes:
        full, rest = divmod(len(packet), _FULL_SEGMENT)
        flags, position = 0 if self._pages else 2, self._samples * _OPUS_RATE // RATE
        page = _PAGE.pack(b"OggS", 0, flags, position, 1, self._pages, 0, full + 1)
        page += bytes([_FULL_SEGMENT] * full + [rest]) + packet
        self._pages += 1
        # Ogg's checksum is zlib's with the bits in mirror order, and with no inversion before or after.
        checksum = zlib.crc32(page.translate(_MIRRORED), 0xFFFFFFFF) ^ 0xFFFFFFFF
        return page[:22] + checksum.to_bytes(4, "big").translate(_MIRRORED) + page[26:]


class OpusReader:
    def __init__(self) -> None:
        self._codec = av.CodecContext.create("opus", "r")
        self._codec.layout = "mono"
        self._unread = self._packet = b""

    def read(self, piece: bytes) -> bytes:
        """The PCM that this piece of the stream completes. Raises ValueError if it is not Ogg Opus."""
        self._unread += piece
        pcm = b""
        for packet in self._packets():
            if packet and not packet.startswith((b"OpusHead", b"OpusTags")):
                for frame in self._codec.decode(av.Packet(packet)):
                    # A stream of 24 kHz holds nothing above 12 kHz, so it needs no filter, which would delay it.
                    samples = frame.to_ndarray()[0, :: _OPUS_RATE // RATE].astype(np.float32)
                    pcm += Speech(samples, RATE).pcm()
        return pcm

    def _packets(self) -> Iterator[bytes]:
        while len(self._unread) >= _PAGE.size:
            mark, *_, count = _PAGE.unpack_from(self._unread)
            if mark != b"OggS":
                raise ValueError("not an Ogg page")
            at = _PAGE.size + count
            sizes = self._unread[_PAGE.size : at]
            if len(self._unread) < at + sum(sizes):
                return
            for size in sizes:
                self._packet += self._unread[at : at + size]
                at += size
                if size < _FULL_SEGMENT:
                    yield self._packet
                    self._packet = b""
            self._unread = self._unread[at:]
