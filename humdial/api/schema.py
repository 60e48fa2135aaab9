"""What the OpenAPI schema says of every operation."""

from typing import Any

from django.utils.translation import gettext_lazy as _
from drf_spectacular.openapi import AutoSchema
from drf_spectacular.types import OpenApiTypes

from challenge.ui.downloads import DOWNLOAD_TYPE
from humdial.api.errors import ErrorSerializer

DOWNLOAD_RESPONSES: dict[Any, Any] = {(status, DOWNLOAD_TYPE): OpenApiTypes.BINARY for status in (200, 206)}


class Schema(AutoSchema):
    """Takes an operation's words from its view, where they can be translated, and adds the one shape of errors."""

    def get_tags(self) -> list[str]:
        return [str(getattr(self.view, "title", _("Schema")))]

    def get_summary(self) -> str | None:
        summary = getattr(self.view, "summaries", {}).get(getattr(self.view, "action", None))
        return summary and str(summary)

    def get_description(self) -> str:  # type: ignore[override]
        return ""

    def _get_response_bodies(self, direction: Any = "response") -> dict[str, Any]:
        error = self._get_response_for_code(ErrorSerializer, "400", ["application/json"])
        return {**super()._get_response_bodies(direction), "4XX": error}
