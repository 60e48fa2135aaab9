from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.deprecation import MiddlewareMixin

from challenge.storage.files import DamagedFile


class DamagedFileMiddleware(MiddlewareMixin):
    """Answers for a lost or damaged file. The page does not name it, since an audio file's hash would unblind it."""

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if isinstance(error, DamagedFile):
            return render(request, "damaged_file.html", status=503)
        return None
