"""Scripts and styles, compressed as they are first asked for. WhiteNoise alone would need a build step for that."""

import gzip
from functools import lru_cache
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from whitenoise.middleware import WhiteNoiseMiddleware

_compress = lru_cache(maxsize=128)(gzip.compress)


class StaticFilesMiddleware(WhiteNoiseMiddleware):
    @staticmethod
    def serve(static_file: Any, request: HttpRequest) -> HttpResponseBase:
        plain: Any = WhiteNoiseMiddleware.serve(static_file, request)
        plain["Vary"] = "Accept-Encoding"
        is_whole = request.method == "GET" and plain.status_code == 200
        if not is_whole or "gzip" not in request.headers.get("Accept-Encoding", ""):
            return plain
        with plain.file_to_stream as file:
            compressed = HttpResponse(_compress(file.read()), headers=plain.headers)
        compressed["Content-Encoding"], compressed["Content-Length"] = "gzip", len(compressed.content)
        return compressed
