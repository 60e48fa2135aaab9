"""Long lists, a page at a time."""

from typing import Any

from django.core.paginator import Page, Paginator
from django.http import HttpRequest

PAGE_SIZE = 50


def page_of(request: HttpRequest, rows: Any, size: int = PAGE_SIZE) -> "Page[Any]":
    """The page of a list or ordered queryset that `?page=` names, or the nearest one that exists."""
    return Paginator(rows, size).get_page(request.GET.get("page"))
