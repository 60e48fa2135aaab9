"""Metadata that lies between or after audio, and must not be played as noise."""

import re
from collections import deque

# The header of ID3 version 2, which ends in a length of four times seven bits.
ID3_HEADER = re.compile(rb"ID3[\x02-\x04]\x00.[\x00-\x7f]{4}", re.DOTALL)
_ID3_HEADER_BYTES, _ID3_V1_BYTES = 10, 128
_CHUNK_NAME = re.compile(rb"[A-Za-z_][\w ]{3}")
_KNOWN_TAG = re.compile(rb"LIST|(?i:id3) |cue |bext|iXML|_PMX|smpl|JUNK|C2PA|AIGC|APETAGEX|TAG|ID3")
_TEXT = re.compile(rb"[\t\r\n -~]+")
_TAIL_BYTES = 2**20  # how far before the end a tag is looked for
_MOST_TAGS = 100


def skip_id3(data: bytes, start: int = 0) -> int:
    """Where the ID3 tag at `start` ends, or `start` if there is none."""
    header = ID3_HEADER.match(data, start)
    if header is None:
        return start
    length = sum(byte << (7 * place) for place, byte in enumerate(reversed(header[0][-4:])))
    return start + _ID3_HEADER_BYTES + length


def chunk_length(data: bytes, start: int) -> int:
    """What the RIFF chunk at `start` says of the length of its content."""
    return int.from_bytes(data[start + 4 : start + 8], "little")


def skip_chunk(data: bytes, start: int) -> int:
    """A chunk of odd length is followed by a zero, which some writers leave out."""
    end = start + 8 + chunk_length(data, start)
    return end + ((end - start) % 2 and data[end : end + 1] == b"\0")


def skip_tag(data: bytes, start: int, limit: int) -> int:
    """Where the RIFF chunk or tag at `start` ends, or `start` if there is none that ends by `limit`."""
    if start < skip_id3(data, start) <= limit:
        return skip_id3(data, start)
    if _CHUNK_NAME.match(data, start) and start + 8 + chunk_length(data, start) <= limit:
        return skip_chunk(data, start)
    is_id3_v1 = data.startswith(b"TAG", start) and limit - start == _ID3_V1_BYTES
    return limit if is_id3_v1 or data.startswith(b"APETAGEX", start) else start


def is_trailer(data: bytes, start: int, limit: int) -> bool:
    """Whether this is a tag that was cut short, or text such as a server's closing status."""
    return bool(_KNOWN_TAG.match(data, start, limit) or _TEXT.fullmatch(data, start, limit))


def find_trailing_tags(data: bytes, start: int, limit: int) -> int:
    """Where the tags begin that follow audio of unknown length, or `limit` if there are none."""
    # From the back, so that each tag needs only to end where the later ones begin.
    found = deque(_KNOWN_TAG.finditer(data, max(start, limit - _TAIL_BYTES), limit), maxlen=_MOST_TAGS)
    for candidate in reversed(found):
        if skip_tag(data, candidate.start(), limit) == limit:
            limit = candidate.start()
    return limit
