"""Django's mail settings, from EMAIL_URL and HUMDIAL_MAIL_FROM."""

from typing import Any
from urllib.parse import urlsplit

import dj_email_url

from challenge.common import environment as env

TIMEOUT_SECONDS = 30


def mail_settings(site_address: str) -> dict[str, Any]:
    """The refusal does not repeat the address, which may hold a password."""
    if not (url := env.text("EMAIL_URL")):
        return {}
    refusal = env.SettingError(
        "EMAIL_URL must be like smtp://host:25, submission://user:password@host:587 or "
        "smtp://user:password@host:465/?ssl=1, with signs in the user and password percent-encoded."
    )
    try:
        found: dict[str, Any] = dj_email_url.parse(url)
    except ValueError:
        raise refusal from None
    if not found["EMAIL_HOST"] or not url.startswith(("smtp://", "submission://")):
        raise refusal
    user = found["EMAIL_HOST_USER"] or ""
    sender = user if "@" in user else f"humdial@{urlsplit(site_address).hostname or 'localhost'}"
    return found | {
        "EMAIL_TIMEOUT": found["EMAIL_TIMEOUT"] or TIMEOUT_SECONDS,
        "DEFAULT_FROM_EMAIL": env.text("HUMDIAL_MAIL_FROM", found.get("DEFAULT_FROM_EMAIL", sender)),
    }
