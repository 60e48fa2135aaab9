from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.deprecation import MiddlewareMixin

from challenge.storage.files import DamagedFile


class DamagedFileMiddleware(MiddlewareMixin):
    """Shows an error page for a lost or damaged file. It hides the name, which could unblind a clip."""

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if isinstance(error, DamagedFile):
            return render(request, "damaged_file.html", status=503)
        return None
