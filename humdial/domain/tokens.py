"""Issues, finds and revokes the tokens of the API."""

import hashlib
import secrets
from datetime import timedelta

from django.utils import timezone

from challenge.common.names import clean_name
from challenge.models import User
from humdial.models import ApiToken

DEFAULT_DAYS = 90
MAX_DAYS = 365


def issue_token(user: User, name: str, days: int = DEFAULT_DAYS) -> str:
    """Returns the secret, which cannot be seen again."""
    secret = f"hd_{secrets.token_urlsafe(32)}"
    expires_at = timezone.now() + timedelta(days=days)
    user.api_tokens.create(
        name=clean_name(name), digest=_digest(secret), session_epoch=user.session_epoch, expires_at=expires_at
    )
    return secret


def revoke_token(token: ApiToken) -> None:
    ApiToken.objects.filter(pk=token.pk, revoked_at=None).update(revoked_at=timezone.now())


def find_token(secret: str) -> ApiToken | None:
    token = ApiToken.objects.select_related("user").filter(digest=_digest(secret)).first()
    return token if token and token.is_valid else None


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()
