"""Querysets that are turned into SQL once, for saving a rating and handing out the next clip.

Django takes ten times longer to build such a query than the database takes to answer it, and a rating needs twenty.
This module rests on Django's internals, so import-linter lets nothing else use it.
"""

from collections.abc import Callable, Iterable
from datetime import datetime
from functools import cached_property
from typing import Any, Generic, TypeVar

from django.db import DEFAULT_DB_ALIAS, connection, connections, transaction
from django.db.backends.sqlite3.base import SQLiteCursorWrapper
from django.db.backends.utils import CursorWrapper
from django.db.models import Expression, Field, Model, QuerySet
from django.db.models.query import ModelIterable, get_related_populators
from django.db.models.sql import UpdateQuery

Row = TypeVar("Row")
_converted: dict[str, str] = {}


class Param(Expression):
    """A place in a prepared query, filled from the keyword argument of the same name."""

    def __init__(self, name: str) -> None:
        super().__init__(output_field=Field())
        self.name = name

    def as_sql(self, compiler: Any, connection: Any) -> Any:
        return "%s", [self]


class Prepared(Generic[Row]):
    """A query that is compiled once. Calling it gives model instances, or the tuples of a `values_list`."""

    def __init__(self, build: Callable[[], QuerySet[Any, Any]]) -> None:
        self._build = build

    def __call__(self, **values: Any) -> list[Row]:
        sql, params, convert = self._compiled
        with _cursor() as cursor:
            cursor.execute(sql, _bind(params, values))
            return convert(cursor.fetchall())

    def first(self, **values: Any) -> Row | None:
        return next(iter(self(**values)), None)

    @cached_property
    def _compiled(self) -> tuple[str, tuple[Any, ...], Callable[[list[Any]], list[Any]]]:
        queryset: Any = self._build()
        compiler = queryset.query.get_compiler(DEFAULT_DB_ALIAS)
        sql, params = compiler.as_sql()
        columns = [column for column, _, _ in compiler.select]
        converters = compiler.get_converters(columns)
        if queryset._iterable_class is not ModelIterable:
            return sql, params, lambda rows: list(map(tuple, compiler.apply_converters(rows, converters)))

        own = compiler.klass_info["select_fields"]
        names = [columns[index].target.attname for index in own]
        # The stubs describe Django 6.1, where this takes a fourth argument.
        related = get_related_populators(compiler.klass_info, compiler.select, DEFAULT_DB_ALIAS)  # type: ignore[call-arg]

        def to_instance(row: list[Any]) -> Model:
            instance: Model = queryset.model.from_db(DEFAULT_DB_ALIAS, names, [row[index] for index in own])
            for populator in related:
                populator.populate(row, instance)
            return instance

        return sql, params, lambda rows: list(map(to_instance, compiler.apply_converters(rows, converters)))


class PreparedUpdate:
    """Like `instance.save(update_fields=fields)`. Fields in `fixed` are set to an expression instead."""

    def __init__(self, model: type[Model], *fields: str, **fixed: Any) -> None:
        self._model, self._fields = model, fields
        self._changes = {name: Param(name) for name in fields} | fixed

    def __call__(self, instance: Model) -> None:
        sql, params = self._compiled
        with _cursor() as cursor:
            cursor.execute(sql, _bind(params, {name: getattr(instance, name) for name in ("pk", *self._fields)}))

    @cached_property
    def _compiled(self) -> tuple[str, Any]:
        query: Any = self._model._default_manager.filter(pk=Param("pk")).query.chain(UpdateQuery)
        query.add_update_values(self._changes)
        sql, params = query.get_compiler(DEFAULT_DB_ALIAS).as_sql()
        return sql, params


class PreparedInsert:
    """Like `bulk_create`, but the instances do not learn their keys."""

    def __init__(self, model: type[Model]) -> None:
        self._table = model._meta.db_table
        self._fields = [field for field in model._meta.concrete_fields if not field.primary_key]

    def __call__(self, instances: Iterable[Model]) -> None:
        database = connections[DEFAULT_DB_ALIAS]
        rows = [
            [field.get_db_prep_save(field.pre_save(instance, add=True), database) for field in self._fields]
            for instance in instances
        ]
        with transaction.atomic(savepoint=False), _cursor() as cursor:
            cursor.executemany(self._sql, rows)

    @cached_property
    def _sql(self) -> str:
        quote = connection.ops.quote_name
        columns = ", ".join(quote(str(field.column)) for field in self._fields)
        places = ", ".join(["%s"] * len(self._fields))
        return f"INSERT INTO {quote(self._table)} ({columns}) VALUES ({places})"


class _SQLiteCursor(SQLiteCursorWrapper):
    def convert_query(self, query: str, *, param_names: Any = None) -> str:
        if query not in _converted:
            _converted[query] = super().convert_query(query)
        return _converted[query]


def _cursor() -> CursorWrapper:
    """A cursor that sends the same SQL text each time. Django's own rewrite it, so PostgreSQL cannot keep the plan."""
    database: Any = connections[DEFAULT_DB_ALIAS]
    database.close_if_health_check_failed()
    database.ensure_connection()
    if database.vendor == "sqlite":
        driver_cursor = database.connection.cursor(_SQLiteCursor)
    else:
        from psycopg import Cursor

        driver_cursor = Cursor(database.connection)
    cursor: CursorWrapper = database._prepare_cursor(driver_cursor)
    return cursor


def _bind(params: tuple[Any, ...], values: dict[str, Any]) -> list[Any]:
    return [_adapt(values[param.name]) if isinstance(param, Param) else param for param in params]


def _adapt(value: Any) -> Any:
    if isinstance(value, Model):
        return value.pk
    return connection.ops.adapt_datetimefield_value(value) if isinstance(value, datetime) else value
