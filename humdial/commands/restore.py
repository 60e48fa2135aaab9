from pathlib import Path

import click
from django.conf import settings

from humdial.domain.backups.restore import restore_backup
from humdial.progress import progress_bar
from humdial.terminal import EXISTING_FILE


@click.command()
@click.argument("file", type=EXISTING_FILE)
def command(file: Path) -> None:
    """Load a backup into an empty installation.

    With DATABASE_URL set, this moves a server from SQLite to PostgreSQL.
    """
    settings.HUMDIAL_HOME.mkdir(parents=True, exist_ok=True, mode=0o700)
    with progress_bar("Restoring") as show:
        manifest = restore_backup(file, show)
    rows = sum(table.rows for table in manifest.tables.values())
    click.echo(f"Restored {rows} rows and {manifest.files} files, as of {manifest.created_at}.")
