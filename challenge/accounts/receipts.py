"""Makes it harmless to send a request again: the second gets the first one's result, and nothing is done twice."""

import hashlib
import json
from base64 import urlsafe_b64encode
from collections.abc import Callable
from datetime import timedelta
from typing import Any, TypeVar

from cryptography.fernet import Fernet
from django.db import transaction
from django.http import HttpRequest
from django.utils import timezone
from django.utils.crypto import salted_hmac

from challenge.models import Receipt

Result = TypeVar("Result")
KEPT = timedelta(days=365)  # as long as a link or a token can last


def run_once(request: HttpRequest, action: Callable[[], Result]) -> Result:
    """Runs a form's action unless this very form was sent before. The result must be plain JSON.

    Django masks the CSRF token anew for every page, so the token tells a reload or a double click from a fresh form.
    """
    files = [[name, _digest(file)] for name, sent in request.FILES.lists() for file in sent]
    return run_once_by_key(
        request.POST.get("csrfmiddlewaretoken", ""),
        [request.user.pk, request.path, sorted(request.POST.lists()), files],
        action,
    )


def run_once_by_key(key: str, request: list[Any], action: Callable[[], Result]) -> Result:
    """The result is encrypted with the sender's random key, which is not stored. With no key, it just runs."""
    with transaction.atomic():
        if not key:
            return action()
        name, secret = (
            salted_hmac(
                f"{__name__}.{use}", json.dumps([key, request], sort_keys=True, default=str), algorithm="sha256"
            ).digest()
            for use in ("name", "secret")
        )
        cipher = Fernet(urlsafe_b64encode(secret))
        # The unique row makes a request that arrives at the same moment wait for this one.
        receipt, is_first = Receipt.objects.get_or_create(digest=name.hex())
        if is_first:
            receipt.sealed = cipher.encrypt(json.dumps(action()).encode()).decode()
            receipt.save(update_fields=["sealed"])
            Receipt.objects.filter(created_at__lt=timezone.now() - KEPT).delete()
        result: Result = json.loads(cipher.decrypt(receipt.sealed))
        return result


def _digest(file: Any) -> str:
    digest = hashlib.sha256()
    for chunk in file.chunks():
        digest.update(chunk)
    file.seek(0)
    return digest.hexdigest()
