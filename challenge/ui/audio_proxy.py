"""Lets nginx send a stored WAV file, from the store's folder or from S3. docs/operator.md has its configuration.

The browser is never sent to the file itself, whose name, date and entity tag would tell which clips share it.
"""

import logging
from typing import Any

from django.conf import settings
from django.core.files.storage import FileSystemStorage, default_storage
from django.http import HttpRequest, HttpResponse
from django.utils.crypto import constant_time_compare

from challenge.storage.files import is_intact
from challenge.storage.renditions import Rendition, open_rendition

logger = logging.getLogger(__name__)
SIGNED_SECONDS = 900
# nginx hides S3's headers only by name. These are hidden by the documented block, or say nothing of the file.
KNOWN_S3_HEADERS = frozenset(
    [
        *("etag", "last-modified", "content-disposition", "content-md5", "x-amz-version-id", "x-amz-expiration"),
        *("x-amz-storage-class", "seaweed-x-amz-etag", "seaweed-x-amz-owner"),
        *("accept-ranges", "connection", "content-length", "content-type", "date", "server", "vary"),
        *("x-amz-id-2", "x-amz-request-id", "x-amz-server-side-encryption"),
    ]
)


def serve_by_proxy(request: HttpRequest, rendition: Rendition) -> HttpResponse | None:
    """Tells the proxy which file to send. None if this server must send the audio itself."""
    if not _proxy_may_answer(request):
        return None
    locate = _in_folder if isinstance(default_storage, FileSystemStorage) else _on_s3
    if (headers := locate(rendition.storage_name)) is None:
        # The proxy sends this first hearing too. Other headers would mark a new gold clip or trap.
        open_rendition(rendition).close()
        headers = locate(rendition.storage_name)
    # The proxy adds Cache-Control. Ours would stay on its errors too, and browsers would keep those.
    return HttpResponse(content_type="audio/wav", headers=headers) if headers else None


def _proxy_may_answer(request: HttpRequest) -> bool:
    """The key shows that a proxy will take the file's name out of the answer, so nobody else is ever told it.

    A condition such as `If-Unmodified-Since` would let a rater find the file's date, and S3 signs for one method.
    """
    key = settings.HUMDIAL_AUDIO_PROXY_KEY
    if not key or not constant_time_compare(request.headers.get("X-Audio-Proxy-Key", ""), key):
        return False
    return request.method == "GET" and not any(name.startswith("HTTP_IF_") for name in request.META)


def _in_folder(name: str) -> dict[str, str] | None:
    """The headers that lead the proxy to the file, or None if it is missing."""
    return {"X-Accel-Redirect": f"/internal/store/{name}"} if is_intact(name) else None


def _on_s3(name: str) -> dict[str, str] | None:
    """The same, but empty if S3 would send a header that might tell something about the file."""
    from botocore.exceptions import ClientError

    s3: Any = default_storage
    try:
        sent = s3.connection.meta.client.head_object(Bucket=s3.bucket_name, Key=name)["ResponseMetadata"]["HTTPHeaders"]
    except ClientError:
        return None
    if unknown := set(sent) - KNOWN_S3_HEADERS:
        logger.warning("The proxy cannot send audio from this S3, which adds the headers %s", sorted(unknown))
        return {}
    address = s3.url(name, {"ResponseContentType": "audio/wav"}, SIGNED_SECONDS)
    return {"X-Accel-Redirect": "/internal/s3", "X-Audio-Address": address}
