"""The API's reference page, drawn from its schema in the product's own style and languages."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cache
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import get_language
from django.views.decorators.http import require_safe
from drf_spectacular.generators import SchemaGenerator
from rest_framework.request import Request
from rest_framework.views import APIView

Json = dict[str, Any]


@dataclass(frozen=True)
class Operation:
    method: str
    path: str
    summary: str
    query: list[str]
    sends: list[str]
    returns: list[str]


@require_safe
def reference(request: HttpRequest) -> HttpResponse:
    return render(request, "humdial/api/reference.html", {"sections": _sections(get_language())})


@cache
def _sections(language: str) -> dict[str, list[Operation]]:
    schema = SchemaGenerator().get_schema(public=True)
    sections = defaultdict(list)
    for path, methods in schema["paths"].items():
        for method, operation in methods.items():
            query = [parameter["name"] for parameter in operation.get("parameters", []) if parameter["in"] != "path"]
            sends = _fields(operation.get("requestBody", {}), schema)
            returns = _fields(next(iter(operation["responses"].values())), schema)
            sections[operation["tags"][0]].append(
                Operation(method.upper(), path, operation["summary"], query, sends, returns)
            )
    return dict(sections)


def _fields(body: Json, schema: Json) -> list[str]:
    """The names of a JSON body's fields (of each row, for a list), or else its media type."""
    content = body.get("content", {})
    if "application/json" not in content:
        return list(content)
    shape = content["application/json"]["schema"]
    while inner := shape.get("$ref") or shape.get("items") or shape.get("properties", {}).get("results"):
        shape = schema["components"]["schemas"][inner.rpartition("/")[2]] if isinstance(inner, str) else inner
    return list(shape.get("properties", {}))


class NoSuchRoute(APIView):
    schema = None

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        raise Http404
