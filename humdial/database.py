"""Getting the database ready."""

from django.conf import settings
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor


def pending_migrations() -> int:
    executor = MigrationExecutor(connection)
    return len(executor.migration_plan(executor.loader.graph.leaf_nodes()))


def open_database() -> None:
    """Creates or upgrades it, so that no command depends on another having been run."""
    settings.HUMDIAL_HOME.mkdir(parents=True, exist_ok=True, mode=0o700)
    if pending_migrations():
        call_command("migrate", verbosity=0, interactive=False)
