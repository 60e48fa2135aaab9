"""Telling compressed formats apart, and separating whole files of one format that were written end to end.

Decoders stop at such a join, or play each file's header and padding, which makes all that follows late.
"""

import re
from collections.abc import Iterator
from itertools import islice, pairwise
from typing import Literal

from challenge.audio.tags import ID3_HEADER, skip_id3
from challenge.common import limits
from challenge.common.problems import InputError

Format = Literal["flac", "ogg", "mp4", "matroska", "mpeg"]  # "mpeg" is MP3, or AAC with ADTS headers

# The silent frame with which an MP3 encoder begins a file. It gives the length, and the padding to drop.
MP3_INFO = re.compile(rb"\xff[\xe2-\xfb].{2,4}\x00{7,32}(?:Xing|Info)\x00\x00\x00", re.DOTALL)
_OGG_FIRST_PAGE = b"OggS\x00\x02"
_OGG_HEADER_BYTES = 27  # the last one counts the entries of the table of lengths that follows
_BEGINNINGS: dict[Format, re.Pattern[bytes]] = {
    "flac": re.compile(rb"fLaC[\x00\x80]\x00\x00\x22"),
    "ogg": re.compile(_OGG_FIRST_PAGE + rb"\x00{8}"),
    "mp4": re.compile(rb"\x00\x00\x00.ftyp", re.DOTALL),
    "matroska": re.compile(rb"\x1aE\xdf\xa3.{,64}?(?:webm|matroska)", re.DOTALL),
    "mpeg": re.compile(rb"\xff[\xe0-\xff]"),
}
_MPEG_JOIN = re.compile(ID3_HEADER.pattern + b"|" + MP3_INFO.pattern, re.DOTALL)


def find_format(data: bytes) -> Format | None:
    """By content, since endings are often wrong."""
    start = skip_id3(data)
    return next((name for name, beginning in _BEGINNINGS.items() if beginning.match(data, start)), None) or (
        "mpeg" if start else None
    )


def split_files(data: bytes, kind: Format) -> list[bytes]:
    files = list(islice(_split_mpeg(data) if kind == "mpeg" else _split(data, kind), limits.JOINED_FILES + 1))
    if len(files) > limits.JOINED_FILES:
        raise InputError("An audio file may be joined from at most %(limit)s pieces.", limit=limits.JOINED_FILES)
    return [file for file in files if file]


def ends_inside_ogg_page(data: bytes) -> bool:
    """Ogg states no length, so only this shows that a file was cut short."""
    page = data[data.rfind(b"OggS") :]
    table = page[_OGG_HEADER_BYTES : _OGG_HEADER_BYTES + sum(page[_OGG_HEADER_BYTES - 1 : _OGG_HEADER_BYTES])]
    return len(page) < _OGG_HEADER_BYTES + len(table) + sum(table)


def _split(data: bytes, kind: Format) -> Iterator[bytes]:
    matches = islice(_BEGINNINGS[kind].finditer(data, skip_id3(data)), limits.JOINED_FILES + 1)
    starts = [match.start() for match in matches]
    if kind == "ogg":  # first pages in a row begin the tracks of one file
        starts = [at for at in starts if not data.startswith(_OGG_FIRST_PAGE, data.rfind(b"OggS", 0, at))]
    return (data[start:end] for start, end in pairwise([*starts, len(data)]))


def _split_mpeg(data: bytes) -> Iterator[bytes]:
    """Without the ID3 tags, whose pictures may hold anything. Tags in a row give empty files."""
    start = skip_id3(data)
    while start < len(data):
        join = _MPEG_JOIN.search(data, start + bool(MP3_INFO.match(data, start)))
        end = join.start() if join else len(data)
        yield data[start:end].lstrip(b"\0")  # padding that a tag did not count
        start = skip_id3(data, end)
