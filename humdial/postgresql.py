"""A connection that works both straight to PostgreSQL and through a pooler."""

from typing import Any, Self

import psycopg


class Connection(psycopg.Connection[Any]):
    @classmethod
    def connect(cls, *arguments: Any, **options: Any) -> Self:
        """Behind a pooler each transaction may reach another server process, which knows no prepared statement.

        A pooler is recognised by the process id in its greeting, which is not that of the real server process.
        """
        connection = super().connect(*arguments, **options)
        if connection.execute("SELECT pg_backend_pid()", prepare=False).fetchone() != (connection.info.backend_pid,):
            connection.prepare_threshold = None
        return connection
