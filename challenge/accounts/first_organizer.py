"""The one-time link that makes a new server's first organizer, who is its site administrator."""

from datetime import timedelta

from django.core import signing
from django.urls import reverse

from challenge.models import User

LIFETIME = timedelta(days=1)
SALT = "challenge.accounts.first_organizer"


def needs_first_organizer() -> bool:
    return not User.objects.filter(is_superuser=True).exists()


def first_organizer_path() -> str | None:
    """The link's path, or None once there is a site administrator. So the link works only once."""
    if not needs_first_organizer():
        return None
    return reverse("first-organizer", args=[signing.TimestampSigner(salt=SALT, sep=".").sign("first")])


def opens_first_organizer(token: str) -> bool:
    try:
        signing.TimestampSigner(salt=SALT, sep=".").unsign(token, max_age=LIFETIME)
    except signing.BadSignature:
        return False
    return needs_first_organizer()
