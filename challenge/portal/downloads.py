"""Stored files, served so that a browser saves them and never runs or displays them."""

import re
from http import HTTPStatus

from django.core.files.storage import default_storage
from django.http import FileResponse, HttpRequest, HttpResponse
from django.http.response import HttpResponseBase

from challenge import limits
from challenge.textfiles import digest_of

DOWNLOAD_TYPE = "application/octet-stream"


def serve_download(request: HttpRequest, stored_name: str, file_name: str) -> HttpResponseBase:
    """A stored name never gets other content, so it makes an entity tag. A broken download can go on from any byte."""
    size = default_storage.size(stored_name)
    tag = f'"{digest_of(stored_name)[:32]}"'
    resumed = re.fullmatch(r"bytes=([0-9]{1,18})-", request.headers.get("Range", ""))
    start = int(resumed[1]) if resumed and request.headers.get("If-Range", tag) == tag else None
    if start is not None and start >= size:
        return HttpResponse(
            status=HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE, headers={"Content-Range": f"bytes */{size}"}
        )
    file = default_storage.open(stored_name, "rb")
    file.seek(start or 0)
    safe_name = re.sub(r'[\\/:*?"<>|\x00-\x1f]', "_", file_name)
    response = FileResponse(file, as_attachment=True, filename=safe_name, content_type=DOWNLOAD_TYPE)
    response.block_size = limits.MB
    if start is not None:
        response.status_code = HTTPStatus.PARTIAL_CONTENT
        response["Content-Range"] = f"bytes {start}-{size - 1}/{size}"
    response["Accept-Ranges"] = "bytes"
    response["ETag"] = tag
    response["Cache-Control"] = "private, no-cache"
    response["Content-Security-Policy"] = "sandbox; default-src 'none'"
    return response
