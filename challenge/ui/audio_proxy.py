"""Lets nginx send a stored WAV file, from the store's folder or from S3. docs/operator.md has its configuration.

The browser is never sent to the file itself, whose name, date and entity tag would tell which clips share it.
"""

from django.conf import settings
from django.core.files.storage import FileSystemStorage, default_storage
from django.http import HttpRequest, HttpResponse
from django.utils.crypto import constant_time_compare

from challenge.storage.files import is_intact
from challenge.storage.renditions import Rendition, open_rendition
from challenge.ui.audio_responses import CACHE_CONTROL

SIGNED_SECONDS = 900


def serve_by_proxy(request: HttpRequest, rendition: Rendition) -> HttpResponse | None:
    """Tells the proxy which file to send. None if this server must send the audio itself."""
    if not _proxy_may_answer(request):
        return None
    name = rendition.storage_name
    if not _is_stored(name):
        # The proxy sends this first hearing too. Other headers would mark a new gold clip or trap.
        open_rendition(rendition).close()
        if not _is_stored(name):
            return None
    response = HttpResponse(content_type="audio/wav", headers={"Cache-Control": CACHE_CONTROL})
    if isinstance(default_storage, FileSystemStorage):
        response["X-Accel-Redirect"] = f"/internal/store/{name}"
    else:
        response["X-Accel-Redirect"] = "/internal/s3"
        parameters = {"ResponseContentType": "audio/wav"}
        response["X-Audio-Address"] = default_storage.url(name, parameters, SIGNED_SECONDS)  # type: ignore[call-arg]
    return response


def _proxy_may_answer(request: HttpRequest) -> bool:
    """The key shows that a proxy will take the file's name out of the answer, so nobody else is ever told it.

    A condition such as `If-Unmodified-Since` would let a rater find the file's date, and S3 signs for one method.
    """
    key = settings.HUMDIAL_AUDIO_PROXY_KEY
    if not key or not constant_time_compare(request.headers.get("X-Audio-Proxy-Key", ""), key):
        return False
    return request.method == "GET" and not any(name.startswith("HTTP_IF_") for name in request.META)


def _is_stored(name: str) -> bool:
    """Checking a file on S3 would download it, and S3 keeps no half of one."""
    return is_intact(name) if isinstance(default_storage, FileSystemStorage) else default_storage.exists(name)
