"""Files, served so that a browser saves them and never runs or displays them."""

import os
import re
from http import HTTPStatus

from django.http import FileResponse, HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.utils.http import content_disposition_header

from challenge.common import limits
from challenge.common.text import digest_of
from challenge.domain.team_protocol import protocol_for_teams
from challenge.models import Challenge
from challenge.storage.files import open_intact

DOWNLOAD_TYPE = "application/octet-stream"


def serve_download(request: HttpRequest, stored_name: str, file_name: str) -> HttpResponseBase:
    """Serves a stored file so that a broken download can resume. Its name is its ETag, as it never changes."""
    file = open_intact(stored_name)
    size = file.seek(0, os.SEEK_END)
    tag = f'"{digest_of(stored_name)[:32]}"'
    resumed = re.fullmatch(r"bytes=([0-9]{1,18})-", request.headers.get("Range", ""))
    start = int(resumed[1]) if resumed and request.headers.get("If-Range", tag) == tag else None
    if start is not None and start >= size:
        file.close()
        return HttpResponse(
            status=HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE, headers={"Content-Range": f"bytes */{size}"}
        )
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


def serve_protocol(challenge: Challenge) -> HttpResponse:
    disposition = str(content_disposition_header(True, f"{challenge.slug}-check.toml"))
    text = protocol_for_teams(challenge.protocol)
    return HttpResponse(text, content_type=DOWNLOAD_TYPE, headers={"Content-Disposition": disposition})
