"""Querysets that are turned into SQL once, for a rater's steps, saving a rating and handing out the next clip.

Django takes ten times longer to build such a query than the database takes to answer it, and a rating needs twenty.
This module rests on Django's internals, so import-linter lets nothing else use it.
"""

import json
from collections.abc import Callable, Iterable, Sequence
from datetime import datetime
from functools import cached_property
from typing import Any, Generic, TypeVar

from django.db import DEFAULT_DB_ALIAS, connection, connections, transaction
from django.db.backends.sqlite3.base import SQLiteCursorWrapper
from django.db.models import Expression, Field, JSONField, Model, QuerySet
from django.db.models.base import ModelState
from django.db.models.query import ModelIterable
from django.db.models.sql import UpdateQuery

Row = TypeVar("Row")
_converted: dict[str, str] = {}
_JSON = json.JSONDecoder()
_PLAIN = frozenset([str, int, float, bool, type(None)])  # Every driver takes these as they are.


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
        return convert(_execute(sql, params, values))

    def first(self, **values: Any) -> Row | None:
        return next(iter(self(**values)), None)

    @cached_property
    def _compiled(self) -> tuple[str, tuple[Any, ...], Callable[[list[Any]], list[Any]]]:
        queryset: Any = self._build()
        compiler = queryset.query.get_compiler(DEFAULT_DB_ALIAS)
        sql, params = compiler.as_sql()
        columns = [column for column, _, _ in compiler.select]
        converters = compiler.get_converters(columns)
        for place, column in enumerate(columns):
            if isinstance(column.output_field, JSONField):
                converters[place] = [_from_json], column
        if queryset._iterable_class is not ModelIterable and not converters:
            return sql, params, list
        if queryset._iterable_class is not ModelIterable:
            return sql, params, lambda rows: list(map(tuple, compiler.apply_converters(rows, converters)))

        to_instance = _builder(compiler.klass_info, columns)
        return sql, params, lambda rows: list(map(to_instance, compiler.apply_converters(rows, converters)))


def _from_json(stored: str | None, *_: Any) -> Any:
    return None if stored is None else _JSON.raw_decode(stored)[0]


def _builder(selected: dict[str, Any], columns: list[Any]) -> Callable[[list[Any]], Model | None]:
    """Makes an instance and those that it refers to. It skips `Model.__init__`, which takes ten times as long."""
    model = selected["model"]
    places = {columns[index].target.attname: index for index in selected["select_fields"]}
    key = places[model._meta.pk.attname]
    related = {each["field"].cache_name: _builder(each, columns) for each in selected.get("related_klass_infos", [])}

    def build(row: list[Any]) -> Model | None:
        if row[key] is None:
            return None
        state: Any = ModelState()
        state.adding, state.db = False, DEFAULT_DB_ALIAS
        state.fields_cache = {name: build_related(row) for name, build_related in related.items()}
        instance: Model = object.__new__(model)
        instance.__dict__.update(zip(places, map(row.__getitem__, places.values()), strict=True), _state=state)
        return instance

    return build


class PreparedUpdate:
    """Like `instance.save(update_fields=fields)`. Fields in `fixed` are set to an expression instead."""

    def __init__(self, model: type[Model], *fields: str, **fixed: Any) -> None:
        self._model, self._fields = model, fields
        self._changes = {name: Param(name) for name in fields} | fixed

    def __call__(self, instance: Model) -> None:
        sql, params = self._compiled
        _execute(sql, params, {name: getattr(instance, name) for name in ("pk", *self._fields)})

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
        rows = [[_to_save(field, instance, database) for field in self._fields] for instance in instances]
        with transaction.atomic(savepoint=False), database.wrap_database_errors:
            _cursor(database).executemany(self._sql, rows)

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


def _execute(sql: str, params: Sequence[Any], values: dict[str, Any]) -> list[Any]:
    database = connections[DEFAULT_DB_ALIAS]
    bound = [_adapt(values[each.name], database) if type(each) is Param else each for each in params]
    with database.wrap_database_errors:
        cursor = _cursor(database)
        cursor.execute(sql, bound)
        return cursor.fetchall() if sql.startswith("SELECT") else []


def _cursor(database: Any) -> Any:
    """A cursor that sends the same SQL text each time. Django's own rewrite it, so PostgreSQL cannot keep the plan."""
    database.close_if_health_check_failed()
    database.validate_no_broken_transaction()
    if database.connection is None:
        database.ensure_connection()
    if database.vendor == "sqlite":
        driver_cursor = database.connection.cursor(_SQLiteCursor)
    else:
        from psycopg import Cursor

        driver_cursor = Cursor(database.connection)
    is_watched = database.queries_logged or database.execute_wrappers
    return database._prepare_cursor(driver_cursor) if is_watched else driver_cursor


def _adapt(value: Any, database: Any) -> Any:
    if isinstance(value, Model):
        return value.pk
    return database.ops.adapt_datetimefield_value(value) if isinstance(value, datetime) else value


def _to_save(field: Any, instance: Model, database: Any) -> Any:
    value = field.pre_save(instance, add=True)
    is_ready = type(value) in _PLAIN and not isinstance(field, JSONField)
    return value if is_ready else field.get_db_prep_save(value, database)
