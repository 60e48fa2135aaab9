"""Reading tens of thousands of rows without Django's work on each."""

from typing import Any

from django.core.exceptions import EmptyResultSet
from django.db import connection
from django.db.models import Aggregate, FloatField, Func, QuerySet, TextField
from pydantic_core import from_json


def read_rows(queryset: QuerySet[Any], *fields: str) -> list[tuple[Any, ...]]:
    """Like `values_list`, but values come as the database driver gives them."""
    try:
        sql, params = queryset.values_list(*fields).query.sql_with_params()
    except EmptyResultSet:
        return []
    with connection.cursor() as cursor:
        cursor.execute(sql, params)
        return list(cursor.fetchall())


def read_columns(queryset: QuerySet[Any], *fields: str) -> list[list[Any]]:
    """A list for each field, all in the same unspecified order. One row of lists is quicker to fetch than many rows.

    For texts and for numbers of up to 15 digits. A field ending in `_at` comes as seconds since 1970.
    """
    columns = {f"all_{field}": _JsonList(_Epoch(field) if field.endswith("_at") else field) for field in fields}
    return [from_json(text or "[]") for text in queryset.aggregate(**columns).values()]


class _JsonList(Aggregate):
    template = "JSON_AGG(%(expressions)s)::text"
    output_field = TextField()

    def as_sqlite(self, compiler: Any, connection: Any, **context: Any) -> Any:
        return self.as_sql(compiler, connection, template="JSON_GROUP_ARRAY(%(expressions)s)", **context)


class _Epoch(Func):
    template = "EXTRACT(EPOCH FROM %(expressions)s)::float8"
    output_field = FloatField()

    def as_sqlite(self, compiler: Any, connection: Any, **context: Any) -> Any:
        return self.as_sql(compiler, connection, template="(julianday(%(expressions)s) - 2440587.5) * 86400", **context)
