"""Finding the samples in WAV files whose headers cannot be trusted. Both libsndfile and FFmpeg believe them."""

import struct
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
import numpy.typing as npt

from challenge.audio.tags import chunk_length, find_trailing_tags, is_trailer, skip_chunk, skip_id3, skip_tag
from challenge.common import limits
from challenge.common.problems import InputError

_SIGNATURES = (b"RIFF", b"RF64", b"BW64")
_INTEGERS, _FLOATS = 1, 3  # format codes
_STRAY_SECONDS = 0.01  # less than this after the stated end is padding


def is_wav(data: bytes, start: int = 0) -> bool:
    return data.startswith(_SIGNATURES, start) and data.startswith(b"WAVE", start + 8)


@dataclass
class WavContent:
    """The samples of one or more WAV files that lie end to end, in runs that share a `fmt` chunk."""

    data: bytes
    runs: list[tuple[bytes, list[memoryview]]] = field(default_factory=list)
    cut_short: bool = False
    as_stated: bool = True  # one file, in which a reader that believes the header finds the same samples
    _chunks: int = 0

    def __post_init__(self) -> None:
        start = skip_id3(self.data)
        while start < len(self.data):
            limit = self._find_next_file(start)
            self._read_file(start, limit)
            self.as_stated &= limit == len(self.data)
            start = limit

    def files(self) -> Iterator[bytes]:
        """A well-formed file for each run."""
        if self.as_stated:
            yield self.data
        else:
            yield from (_assemble(form, b"".join(pieces)) for form, pieces in self.runs)

    def _find_next_file(self, start: int) -> int:
        found = self.data.find(b"WAVE", start + 20)
        while found >= 0 and not is_wav(self.data, found - 8):
            self._count_chunk()
            found = self.data.find(b"WAVE", found + 4)
        return found - 8 if found >= 0 else len(self.data)

    def _read_file(self, start: int, limit: int) -> None:
        data, position, form, long_length = self.data, start + 12, b"", None
        self._count_chunk()
        while position + 8 <= limit and not data.startswith(b"data", position):
            self._count_chunk()
            if data.startswith(b"fmt ", position):
                form = data[position + 8 : position + 8 + chunk_length(data, position)]
            elif data.startswith(b"ds64", position):  # where RF64 keeps its lengths
                long_length = int.from_bytes(data[position + 16 : position + 24], "little")
            position = skip_chunk(data, position)
        if position + 8 > limit or len(form) < 16:
            self.cut_short = True
            return
        stated = chunk_length(data, position)
        if long_length is not None and stated == 0xFFFFFFFF:
            stated = long_length
        self._read_samples(form, position + 8, stated, limit)

    def _read_samples(self, form: bytes, start: int, stated: int, limit: int) -> None:
        data, end = self.data, start + stated
        if stated == 0 or end > limit:
            end = find_trailing_tags(data, start, limit)
            self._add(form, start, end)
            # A length that no file may have stands for "unknown", as does one that spans the files that follow.
            self.cut_short |= len(data) + 44 < start + stated and stated <= limits.AUDIO_FILE_BYTES
            self.as_stated &= end == limit and (0 < stated < 2**32 or start == limit)
            return
        bytes_a_second, frame_bytes = struct.unpack_from("<IH", form, 8)
        whole = stated % max(frame_bytes, 1) == 0
        position = end + (whole and stated % 2 and self._is_padding(end, limit))
        pieces = [(start, end)]
        while limit - position > bytes_a_second * _STRAY_SECONDS:
            self._count_chunk()
            after = skip_tag(data, position, limit)
            if after > position:
                if data.startswith(b"data", position):
                    pieces.append((position + 8, position + 8 + chunk_length(data, position)))
                position = after
            elif is_trailer(data, position, limit):
                break
            else:  # samples that were appended, with no change to the header
                first = pieces.pop()[0] if position == pieces[-1][1] else position
                pieces.append((first, find_trailing_tags(data, position, limit)))
                break
        self.as_stated &= pieces == [(start, end)]
        for piece in pieces:
            self._add(form, *piece)

    def _is_padding(self, position: int, limit: int) -> bool:
        """Whether the byte after an odd length is RIFF's padding, and not the first of further samples."""
        return self.data[position : position + 1] == b"\0" and skip_tag(self.data, position + 1, limit) > position + 1

    def _add(self, form: bytes, start: int, end: int) -> None:
        """Adds only whole frames, because half a frame would shift every later sample."""
        frame_bytes = max(struct.unpack_from("<H", form, 12)[0], 1)
        if not self.runs or self.runs[-1][0] != form:
            self.runs.append((form, []))
        self.runs[-1][1].append(memoryview(self.data)[start : end - (end - start) % frame_bytes])

    def _count_chunk(self) -> None:
        self._chunks += 1
        if self._chunks > limits.WAV_CHUNKS:
            raise InputError("An audio file may be joined from at most %(limit)s pieces.", limit=limits.WAV_CHUNKS)


def write_wav(samples: npt.NDArray[np.float32], rate: int) -> bytes:
    """Writes 16 bits where that loses nothing. Unlike libsndfile it adds no date, so equal samples hash alike."""
    integers = (samples * 2**15).clip(-(2**15), 2**15 - 1).astype("<i2")
    is_exact = np.array_equal(integers / np.float32(2**15), samples)
    code, stored = (_INTEGERS, integers) if is_exact else (_FLOATS, samples.astype("<f4", copy=False))
    channels, width = samples.shape[1], stored.itemsize
    form = struct.pack("<HHIIHH", code, channels, rate, rate * channels * width, channels * width, 8 * width)
    return _assemble(form, stored.tobytes())


def _assemble(form: bytes, samples: bytes) -> bytes:
    form += bytes(len(form) % 2)
    header = b"WAVEfmt " + struct.pack("<I", len(form)) + form + b"data" + struct.pack("<I", len(samples))
    return b"RIFF" + struct.pack("<I", len(header) + len(samples)) + header + samples
