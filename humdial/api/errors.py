"""One shape for every error."""

import logging
from collections.abc import Iterator
from typing import Any

from django.core.exceptions import SuspiciousOperation
from django.utils.translation import gettext as _
from rest_framework import serializers
from rest_framework.exceptions import ParseError, ValidationError
from rest_framework.response import Response
from rest_framework.views import exception_handler

from challenge.common.problems import InputError, Problem
from challenge.ui.tags.text import say

logger = logging.getLogger(__name__)
CODES = {
    400: "invalid",
    401: "not_authenticated",
    403: "forbidden",
    404: "not_found",
    405: "method_not_allowed",
    406: "not_acceptable",
    409: "conflict",
    412: "changed",
    415: "unsupported_media_type",
    429: "throttled",
    500: "server_error",
}


class ProblemSerializer(serializers.Serializer[Problem]):
    severity = serializers.ChoiceField(["error", "warning"])
    message = serializers.SerializerMethodField()
    file = serializers.CharField(allow_blank=True, help_text="The file, or the field of the request.")
    line = serializers.IntegerField(allow_null=True)

    def get_message(self, problem: Problem) -> str:
        return say(problem.message)


class ErrorDetailSerializer(serializers.Serializer[Any]):
    code = serializers.CharField()
    message = serializers.CharField()
    problems = ProblemSerializer(many=True)


class ErrorSerializer(serializers.Serializer[Any]):
    error = ErrorDetailSerializer()


def error_response(status: int, message: str, problems: Any = (), headers: Any = None) -> Response:
    body = {"error": {"code": CODES.get(status, "error"), "message": message, "problems": list(problems)}}
    return Response(body, status, headers=headers)


def handle_error(error: Exception, context: dict[str, Any]) -> Response:
    if isinstance(error, InputError):
        return error_response(400, say(error.problems[0]), ProblemSerializer(error.problems, many=True).data)  # type: ignore[arg-type]
    if isinstance(error, ValidationError):
        problems = list(_field_problems(error.detail))
        return error_response(400, ": ".join(filter(None, [problems[0]["file"], problems[0]["message"]])), problems)
    if isinstance(error, SuspiciousOperation | RecursionError):  # a body that is too large, or nested too deep
        error = ParseError()
    if response := exception_handler(error, context):
        headers = {name: response[name] for name in ("WWW-Authenticate", "Retry-After") if name in response}
        return error_response(response.status_code, str(response.data["detail"]), headers=headers)
    logger.error("%s failed", context["request"].path, exc_info=error)
    return error_response(500, _("The server failed. Its log has the details."))


def _field_problems(detail: Any, field: str = "") -> Iterator[dict[str, Any]]:
    if isinstance(detail, dict):
        for name, part in detail.items():
            yield from _field_problems(part, field if name == "non_field_errors" else f"{field}.{name}".lstrip("."))
    elif isinstance(detail, list):
        for part in detail:
            yield from _field_problems(part, field)
    else:
        yield {"severity": "error", "message": str(detail), "file": field, "line": None}
