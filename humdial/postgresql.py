"""A connection that works both straight to PostgreSQL and through a pooler."""

from typing import Any, Self

import psycopg


class Connection(psycopg.Connection[Any]):
    @classmethod
    def connect(cls, *arguments: Any, **options: Any) -> Self:
        """Behind a pooler each transaction may reach another server process, which knows no prepared statement.

        A pooler shows by greeting its client with a process id of its own making.
        """
        connection = super().connect(*arguments, **options)
        if connection.execute("SELECT pg_backend_pid()", prepare=False).fetchone() != (connection.info.backend_pid,):
            connection.prepare_threshold = None
        return connection
