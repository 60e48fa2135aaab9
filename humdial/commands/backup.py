from pathlib import Path

import click

from humdial.domain.backups.save import save_backup
from humdial.domain.damage import describe_damage, find_damage
from humdial.domain.database import open_database
from humdial.progress import progress_bar
from humdial.terminal import NEW_FILE, warn


@click.command()
@click.option("--out", required=True, type=NEW_FILE, metavar="FILE.zip")
def command(out: Path) -> None:
    """Save the database and all audio in one archive.

    Safe while people work. Keep the file private: it holds password hashes and the test sets.
    """
    open_database()
    with progress_bar("Saving") as show:
        manifest = save_backup(out, show)
    rows = sum(table.rows for table in manifest.tables.values())
    click.echo(f"Saved {rows} rows and {manifest.files} files in {out}.")
    if damage := find_damage():
        for line in [*describe_damage(damage), "This backup has no good copy of them, so keep your earlier backups."]:
            warn(line)
