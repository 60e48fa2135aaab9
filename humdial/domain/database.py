"""Creates or upgrades the database, one process at a time."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.apps import apps
from django.conf import settings
from django.core.management import call_command
from django.core.management.sql import emit_post_migrate_signal
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from filelock import FileLock

from challenge.storage.revisions import install_triggers, remove_triggers
from scoring.domain.watched_tables import WATCHED_TABLES

_MIGRATION_LOCK = 0x48554D4D


def pending_migrations() -> int:
    executor = MigrationExecutor(connection)
    return len(executor.migration_plan(executor.loader.graph.leaf_nodes()))


def open_database() -> None:
    """Creates or upgrades the database, so that no command depends on another having been run."""
    with migration_lock():
        if not connection.introspection.table_names():
            _create_tables()
        elif pending_migrations():
            call_command("migrate", verbosity=0, interactive=False)
        install_triggers(WATCHED_TABLES)


def migrate_to(targets: list[tuple[str, str]]) -> None:
    """Forwards or backwards, to a migration of each app. The caller holds the lock, and gets no triggers."""
    newest = {node for node in MigrationLoader(None).graph.leaf_nodes() if node[0] in settings.HUMDIAL_APPS}
    if newest <= set(targets) and not connection.introspection.table_names():
        _create_tables()
    remove_triggers()
    MigrationExecutor(connection).migrate(targets)


def _create_tables() -> None:
    """An empty database has no rows to carry over. Replaying every migration gives the same tables, far more slowly."""
    executor = MigrationExecutor(connection)
    with connection.schema_editor() as editor:  # one transaction, so an interrupted start leaves the database empty
        for model in apps.get_models():
            editor.create_model(model)
        editor.create_model(executor.recorder.Migration)
        for migration, _ in executor.migration_plan(executor.loader.graph.leaf_nodes(), clean_start=True):
            executor.recorder.record_applied(migration.app_label, migration.name)
    emit_post_migrate_signal(verbosity=0, interactive=False, db=connection.alias)


@contextmanager
def migration_lock() -> Iterator[None]:
    """Of the processes that start together, one migrates and the others wait. The lock ends with its process."""
    settings.HUMDIAL_HOME.mkdir(parents=True, exist_ok=True, mode=0o700)
    if connection.vendor == "sqlite":
        with FileLock(f"{connection.settings_dict['NAME']}.lock"):
            yield
        return
    import psycopg

    # The lock belongs to a transaction on its own connection, because a session's lock fails behind PgBouncer.
    with connection.wrap_database_errors:
        holder = psycopg.connect(**connection.get_connection_params())
    with holder:
        holder.execute(f"SELECT pg_advisory_xact_lock({_MIGRATION_LOCK})")
        yield
