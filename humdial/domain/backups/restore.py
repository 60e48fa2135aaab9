"""Checks a backup, and loads it into an empty installation."""

import json
import zipfile
from collections.abc import Callable
from itertools import islice
from pathlib import Path
from typing import Any

from django.core.exceptions import SuspiciousFileOperation, ValidationError
from django.core.files import File
from django.core.files.storage import default_storage
from django.core.management.color import no_style
from django.db import IntegrityError, connection, models, transaction
from django.db.migrations.loader import MigrationLoader

from challenge.common.packages import DAMAGED_ZIP_ERRORS
from challenge.common.problems import InputError
from humdial.domain.backups.layout import MANIFEST, STORE, Manifest, Table, saved_models, table_name
from humdial.domain.database import migrate_to, migration_lock, open_database

_BATCH = 500


def restore_backup(path: Path, on_progress: Callable[[int, int], None] = lambda done, total: None) -> Manifest:
    """Loads a backup into an empty installation: first all files, then the rows in one transaction."""
    manifest = check_backup(path)
    with zipfile.ZipFile(path) as archive, migration_lock():
        _refuse_used_database()
        try:
            _restore_files(archive, on_progress)
            _restore_tables(archive, manifest)
        except (KeyError, ValueError, ValidationError, IntegrityError, SuspiciousFileOperation) as error:
            raise _damaged(path, error) from None
    open_database()
    return manifest


def check_backup(path: Path) -> Manifest:
    """Checks every file against its checksum, so that a damaged backup is refused before anything is written."""
    with path.open("rb") as file:
        try:
            with zipfile.ZipFile(file) as archive:
                manifest = Manifest.model_validate_json(archive.read(MANIFEST))
                _refuse_newer(manifest, path)
                if name := archive.testzip():
                    raise ValueError(f"{name} does not match its checksum")
                for label in manifest.tables:
                    archive.getinfo(table_name(label))
                if (found := len(_stored_entries(archive))) != manifest.files:
                    raise ValueError(f"{found} of {manifest.files} files")
        except (*DAMAGED_ZIP_ERRORS, KeyError) as error:
            raise _damaged(path, error) from None
    return manifest


def _damaged(path: Path, error: Exception) -> InputError:
    detail = str(error).partition("\n")[0] or type(error).__name__
    return InputError("This is no backup, or it is damaged (%(detail)s).", file=str(path), detail=detail)


def _stored_entries(archive: zipfile.ZipFile) -> list[zipfile.ZipInfo]:
    return [entry for entry in archive.infolist() if entry.filename.startswith(STORE) and not entry.is_dir()]


def _refuse_newer(manifest: Manifest, path: Path) -> None:
    known = MigrationLoader(connection).graph.nodes
    if manifest.format != 1 or any(node not in known for node in manifest.migrations):
        raise InputError("This backup needs version %(version)s or later.", file=str(path), version=manifest.version)


def _refuse_used_database() -> None:
    present = connection.introspection.table_names()
    with connection.cursor() as cursor:
        for table in ("challenge_challenge", "challenge_user"):
            if table in present and cursor.execute(f"SELECT 1 FROM {table} LIMIT 1").fetchone():
                raise InputError("This database is in use. Restore into a new HUMDIAL_HOME or an empty database.")


def _restore_files(archive: zipfile.ZipFile, on_progress: Callable[[int, int], None]) -> None:
    entries = _stored_entries(archive)
    for done, entry in enumerate(entries, 1):
        with archive.open(entry) as source:
            default_storage.save(entry.filename.removeprefix(STORE), File(source))
        on_progress(done, len(entries))


def _restore_tables(archive: zipfile.ZipFile, manifest: Manifest) -> None:
    migrate_to(manifest.migrations)  # `open_database` brings it up to date afterwards.
    saved = saved_models(MigrationLoader(connection).project_state(manifest.migrations).apps)
    with transaction.atomic(), connection.cursor() as cursor:
        for model in saved.values():
            model._base_manager.all()._raw_delete(connection.alias)  # a first start may have left a default judge
        for label, table in manifest.tables.items():
            _restore_table(archive, label, table, saved[label])
        for statement in connection.ops.sequence_reset_sql(no_style(), list(saved.values())):
            cursor.execute(statement)


def _restore_table(archive: zipfile.ZipFile, label: str, table: Table, model: Any) -> None:
    fields = [model._meta.get_field(column) for column in table.columns]
    for field in fields:
        if isinstance(field, models.DateField):  # these are the migration's own copies of the fields
            field.auto_now = field.auto_now_add = False

    def instance(line: bytes) -> Any:
        values = zip(fields, json.loads(line), strict=True)
        return model(**{field.attname: field.to_python(value) for field, value in values})

    with archive.open(table_name(label)) as lines:
        while batch := [instance(line) for line in islice(lines, _BATCH)]:
            model._base_manager.bulk_create(batch)
    if model._base_manager.count() != table.rows:
        raise ValueError(f"rows of {label} are missing")
