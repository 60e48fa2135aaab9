"""Working beside other writers: reading the database as it stood at one moment, and locking a row to change it."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from django.db import DEFAULT_DB_ALIAS, connections, models, transaction

from challenge.models import Challenge

Row = TypeVar("Row", bound=models.Model)


@contextmanager
def consistent_read() -> Iterator[None]:
    """Every query in the block sees the same moment, and no writer waits for it. The block must not write.

    Inside another transaction it joins that one. So it nests, and a writer that calls it sees its own changes, but
    then has only that transaction's isolation. Rows that were loaded before the block may be from an earlier moment.
    """
    database = connections[DEFAULT_DB_ALIAS]
    with _sqlite_read(database) if database.vendor == "sqlite" else _postgresql_read(database):
        yield


@contextmanager
def read_challenge(challenge: Challenge) -> Iterator[Challenge]:
    """A consistent read that gives the challenge as it is at that moment. Its name or protocol may have changed."""
    with consistent_read():
        yield Challenge.objects.get(pk=challenge.pk)


@contextmanager
def _postgresql_read(database: Any) -> Iterator[None]:
    if database.in_atomic_block:
        yield
        return
    with transaction.atomic():
        # This is set for the transaction and not the session, which PgBouncer shares among clients.
        with database.cursor() as cursor:
            cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
        yield


@contextmanager
def _sqlite_read(database: Any) -> Iterator[None]:
    """Our other transactions begin by taking the write lock. A deferred one takes none, and reads a snapshot."""
    database.ensure_connection()
    driver, mode = database.connection, database.transaction_mode
    (was_read_only,) = driver.execute("PRAGMA query_only").fetchone()
    database.transaction_mode = "DEFERRED"
    driver.execute("PRAGMA query_only = 1")
    try:
        if database.in_atomic_block:
            yield
        else:
            with transaction.atomic():
                yield
    finally:
        database.transaction_mode = mode
        if database.connection is driver:
            driver.execute(f"PRAGMA query_only = {was_read_only}")


def lock(row: Row) -> Row:
    """Makes other writers of this row wait until the transaction ends, and returns it as it is stored now.

    Rows that only refer to it, such as log entries, can still be added. A stronger lock would deadlock with them.
    """
    return type(row)._default_manager.select_for_update(no_key=True).get(pk=row.pk)
