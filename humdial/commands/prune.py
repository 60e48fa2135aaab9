import shutil

import click
from django.core.files.storage import default_storage

from authoring.domain.take_files import prune_takes, unused_takes
from challenge.domain.team_inputs import outdated_inputs
from challenge.domain.unused_files import old_kits, prune_audio, prune_kits, unused_audio
from challenge.models import Challenge
from driving.domain.drives import unused_drive_folders
from humdial.domain.database import open_database


@click.command()
@click.option("--dry-run", is_flag=True, help="List the files, and delete nothing.")
def command(dry_run: bool) -> None:
    """Delete stored audio that nothing refers to, old rating kits, and what abandoned drives left."""
    open_database()
    if dry_run:
        for name in [*unused_audio(), *unused_takes(), *old_kits(), *outdated_inputs(), *unused_drive_folders()]:
            click.echo(name)
    elif not Challenge.objects.exists():
        raise click.ClickException(
            "This database has no challenge, so it may not be the store's own. Nothing was deleted."
        )
    else:
        click.echo(f"Deleted {prune_audio() + prune_takes()} audio files and {prune_kits()} kits.")
        for name in outdated_inputs():
            default_storage.delete(name)
            click.echo(f"Deleted {name}.")
        for folder in unused_drive_folders():
            shutil.rmtree(folder)
            click.echo(f"Deleted {folder}.")
