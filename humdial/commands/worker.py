from contextlib import nullcontext

import click
from django.conf import settings

from challenge.jobs.queue import DRIVE_QUEUE
from humdial.domain.database import open_database
from humdial.worker.process import drive_worker, run_worker


@click.command()
@click.option(
    "--queue",
    "queues",
    multiple=True,
    type=click.Choice(list(settings.HUMDIAL_QUEUES)),
    help="Serve only this queue; may be repeated. Imports are in “default”.",
)
@click.option("--follow-parent", is_flag=True, hidden=True)
def command(queues: tuple[str, ...], follow_parent: bool) -> None:
    """Run a Celery worker for imports, speech, the judge and drives."""
    served = list(queues or settings.HUMDIAL_QUEUES)
    if not follow_parent:
        open_database()
        click.echo(f"Working on: {', '.join(served)}. Stop with Ctrl-C.", err=True)
    here = [queue for queue in served if queue != DRIVE_QUEUE] or served
    with nullcontext() if here == served else drive_worker():
        run_worker(here, follow_parent=follow_parent)
