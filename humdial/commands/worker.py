import click
from django.conf import settings

from humdial.domain.database import open_database
from humdial.worker.process import run_worker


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
    """Run a Celery worker for imports, speech and the judge."""
    served = list(queues or settings.HUMDIAL_QUEUES)
    if not follow_parent:
        open_database()
        click.echo(f"Working on: {', '.join(served)}. Stop with Ctrl-C.", err=True)
    run_worker(served, follow_parent=follow_parent)
