"""Writes the whole installation, its tables and its stored files, into one ZIP."""

import json
import shutil
import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from django.apps import apps
from django.conf import settings
from django.core.files.storage import default_storage
from django.db import connection
from django.db.migrations.loader import MigrationLoader
from django.utils import timezone

from challenge.common.files import replacing
from challenge.storage.consistency import consistent_read
from challenge.storage.encryption import KEY_FILE
from challenge.storage.files import stored_files
from humdial import __version__
from humdial.domain.backups.layout import MANIFEST, STORE, Manifest, Table, saved_models, table_name

_PAGE = 500


def save_backup(out: Path, on_progress: Callable[[int, int], None] = lambda done, total: None) -> Manifest:
    """Safe while people work: rows come from one snapshot, and the files that they name never change."""
    # It is private because it holds password hashes and the test sets.
    with (
        replacing(out, private=True) as file,
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        return _write(archive, on_progress)


def _write(archive: zipfile.ZipFile, on_progress: Callable[[int, int], None]) -> Manifest:
    with consistent_read():
        tables = {label: _write_table(archive, label, model) for label, model in saved_models(apps).items()}
    names = [name for name in stored_files() if not name.startswith("cache/") and name != KEY_FILE]
    files = 0
    for done, name in enumerate(names, 1):
        files += _write_file(archive, name)
        on_progress(done, len(names))
    manifest = Manifest(
        version=__version__,
        created_at=timezone.now().isoformat(),
        migrations=[
            node for node in MigrationLoader(connection).graph.leaf_nodes() if node[0] in settings.HUMDIAL_APPS
        ],
        tables=tables,
        files=files,
    )
    archive.writestr(MANIFEST, manifest.model_dump_json(indent=1))
    return manifest


def _write_table(archive: zipfile.ZipFile, label: str, model: Any) -> Table:
    table = Table(columns=[field.attname for field in model._meta.concrete_fields], rows=0)
    with archive.open(table_name(label), "w", force_zip64=True) as target:
        for row in _rows(model, table.columns):
            target.write(json.dumps(row, ensure_ascii=False, default=str).encode() + b"\n")
            table.rows += 1
    return table


def _rows(model: Any, columns: list[str]) -> Iterator[list[Any]]:
    """A page at a time, since PostgreSQL sends the whole answer to a query at once."""
    remaining = rows = model._base_manager.order_by("pk").values_list("pk", *columns)
    while page := list(remaining[:_PAGE]):
        yield from (values for _, *values in page)
        remaining = rows.filter(pk__gt=page[-1][0])


def _write_file(archive: zipfile.ZipFile, name: str) -> bool:
    try:
        source = default_storage.open(name)
    except FileNotFoundError:  # pruned since it was listed
        return False
    entry = zipfile.ZipInfo(STORE + name)  # stored as it is: audio hardly compresses
    with source, archive.open(entry, "w", force_zip64=True) as target:
        shutil.copyfileobj(source, target, 2**20)
    return True
