"""Audio over HTTP. Without answers to Range requests browsers cannot seek, and Safari will not play at all."""

import os
import re
from typing import IO

from django.http import HttpRequest, HttpResponse

_SINGLE_RANGE = re.compile(r"bytes=(\d{0,18})-(\d{0,18})")
# Browsers ask for the rest, so a long recording never sits in memory whole.
MAX_PART_BYTES = 8 * 2**20


def serve_audio(request: HttpRequest, file: IO[bytes]) -> HttpResponse:
    """Answer with a WAV file, or the part of it asked for, and close it.

    No name, date or entity tag is sent: each would tell something about where the audio came from.
    """
    with file:
        size = file.seek(0, os.SEEK_END)
        wanted = _wanted_bytes(request.headers.get("Range", ""), size)
        if wanted is None:
            file.seek(0)
            response = HttpResponse(file.read(), content_type="audio/wav")
        elif not wanted:
            return HttpResponse(status=416, headers={"Content-Range": f"bytes */{size}"})
        else:
            part = wanted[:MAX_PART_BYTES]
            file.seek(part.start)
            response = HttpResponse(file.read(len(part)), content_type="audio/wav", status=206)
            response["Content-Range"] = f"bytes {part.start}-{part.stop - 1}/{size}"
    response["Content-Length"] = len(response.content)
    response["Accept-Ranges"] = "bytes"
    response["Cache-Control"] = "private, max-age=3600"
    return response


def _wanted_bytes(header: str, size: int) -> range | None:
    """The range asked for. None means everything, also for a header that is not understood (RFC 9110, 14.2)."""
    match = _SINGLE_RANGE.fullmatch(header.strip())
    if match is None:
        return None
    first, last = match.groups()
    if not first:
        return range(max(0, size - int(last)), size) if last else None
    if not last:
        return range(int(first), size)
    return range(int(first), min(int(last) + 1, size)) if int(first) <= int(last) else None
