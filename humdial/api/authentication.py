from typing import Any

from django.utils.translation import gettext as _
from drf_spectacular.authentication import TokenScheme
from rest_framework.authentication import TokenAuthentication
from rest_framework.exceptions import AuthenticationFailed

from humdial.domain.tokens import find_token


class BearerAuthentication(TokenAuthentication):
    keyword = "Bearer"

    def authenticate_credentials(self, key: str) -> tuple[Any, Any]:
        token = find_token(key)
        if token is None:
            raise AuthenticationFailed(_("This token is unknown, has expired or was revoked."))
        return token.user, token


class BearerScheme(TokenScheme):
    """Describes it in the OpenAPI schema."""

    target_class = "humdial.api.authentication.BearerAuthentication"
    name = "token"
    priority = 1
