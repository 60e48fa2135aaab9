"""Health checks. They are open to all, so they say only whether things work."""

from django.db import Error
from django.http import HttpRequest, JsonResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from challenge.jobs.workers import served_queues
from humdial.domain.queues import needed_queues


@require_safe
@never_cache
def alive(request: HttpRequest) -> JsonResponse:
    return JsonResponse({"status": "ok"})


@require_safe
@never_cache
def ready(request: HttpRequest) -> JsonResponse:
    """Raters need the database but no worker, so a queue without one is reported and is no failure."""
    try:
        served, needed = served_queues(), needed_queues()
    except Error:
        return JsonResponse({"status": "no database"}, status=503)
    return JsonResponse({"status": "ok", "workers": {queue: queue in served for queue in needed}})
