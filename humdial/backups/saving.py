import json
import os
import shutil
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from django.apps import apps
from django.core.files.storage import default_storage
from django.db import connection
from django.db.migrations.loader import MigrationLoader
from django.utils import timezone

from humdial import __version__
from humdial.backups.layout import MANIFEST, STORE, Manifest, Table, saved_models, table_name
from humdial.features import APPS


def save_backup(out: Path, on_progress: Callable[[int, int], None] = lambda done, total: None) -> Manifest:
    """Safe while people work: rows come from one snapshot, and the files that they name never change."""
    draft = out.with_name(f".{out.name}.part")
    try:
        draft.touch(mode=0o600)  # it holds password hashes and judges' keys
        with draft.open("wb") as file:
            with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
                manifest = _write(archive, on_progress)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(out)
    finally:
        draft.unlink(missing_ok=True)
    return manifest


def _write(archive: zipfile.ZipFile, on_progress: Callable[[int, int], None]) -> Manifest:
    with _snapshot():
        tables = {label: _write_table(archive, label, model) for label, model in saved_models(apps).items()}
    names = list(_stored_files())
    for done, name in enumerate(names, 1):
        entry = zipfile.ZipInfo(STORE + name)  # stored as it is: audio hardly compresses
        with default_storage.open(name) as source, archive.open(entry, "w", force_zip64=True) as target:
            shutil.copyfileobj(source, target, 2**20)
        on_progress(done, len(names))
    manifest = Manifest(
        version=__version__,
        created_at=timezone.now().isoformat(),
        migrations=[node for node in MigrationLoader(connection).graph.leaf_nodes() if node[0] in APPS],
        tables=tables,
        files=len(names),
    )
    archive.writestr(MANIFEST, manifest.model_dump_json(indent=1))
    return manifest


@contextmanager
def _snapshot() -> Iterator[None]:
    """Not `atomic`, which on SQLite would take the write lock and keep raters waiting."""
    begin = "BEGIN DEFERRED" if connection.vendor == "sqlite" else "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"
    with connection.cursor() as cursor:
        cursor.execute(begin)
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")


def _write_table(archive: zipfile.ZipFile, label: str, model: Any) -> Table:
    table = Table(columns=[field.attname for field in model._meta.concrete_fields], rows=0)
    with archive.open(table_name(label), "w", force_zip64=True) as target:
        for row in model._base_manager.order_by("pk").values_list(*table.columns).iterator(500):
            target.write(json.dumps(row, ensure_ascii=False, default=str).encode() + b"\n")
            table.rows += 1
    return table


def _stored_files(folder: str = "") -> Iterator[str]:
    try:
        folders, files = default_storage.listdir(folder)
    except FileNotFoundError:
        return
    yield from (folder + name for name in files if not name.startswith("."))
    for name in folders:
        if folder + name != "cache":
            yield from _stored_files(f"{folder}{name}/")
