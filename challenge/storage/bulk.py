"""Reading tens of thousands of rows without Django's work on each."""

from typing import Any

import numpy as np
from django.core.exceptions import EmptyResultSet
from django.db import connection
from django.db.models import Aggregate, BigIntegerField, Expression, Func, QuerySet, TextField
from numpy.typing import NDArray


def read_rows(queryset: QuerySet[Any], *fields: str) -> list[tuple[Any, ...]]:
    """Like `values_list`, but values come as the database driver gives them."""
    try:
        sql, params = queryset.values_list(*fields).query.sql_with_params()
    except EmptyResultSet:
        return []
    with connection.cursor() as cursor:
        cursor.execute(sql, params)
        return list(cursor.fetchall())


def read_integers(queryset: QuerySet[Any], *columns: str | Expression) -> NDArray[np.int64]:
    """An array for each column, all in the same unspecified order. No value may be null.

    Each column comes as one text, which is several times quicker than many rows, and than writing out fractions.
    """
    texts = queryset.aggregate(**{f"column{place}": _Joined(column) for place, column in enumerate(columns)})
    return np.array([np.fromstring(text or "", dtype=np.int64, sep=",") for text in texts.values()])


class Billionths(Func):
    template = "CAST(ROUND(%(expressions)s * 1e9) AS BIGINT)"
    output_field = BigIntegerField()


class EpochMilliseconds(Func):
    template = "CAST(EXTRACT(EPOCH FROM %(expressions)s) * 1000 AS BIGINT)"
    output_field = BigIntegerField()

    def as_sqlite(self, compiler: Any, connection: Any, **context: Any) -> Any:
        template = "CAST(ROUND((julianday(%(expressions)s) - 2440587.5) * 86400000) AS BIGINT)"
        return self.as_sql(compiler, connection, template=template, **context)


class _Joined(Aggregate):
    template = "STRING_AGG((%(expressions)s)::text, ',')"
    output_field = TextField()

    def as_sqlite(self, compiler: Any, connection: Any, **context: Any) -> Any:
        return self.as_sql(compiler, connection, template="GROUP_CONCAT(%(expressions)s)", **context)
