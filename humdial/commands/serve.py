import click

from challenge.accounts.first_organizer import first_organizer_path
from humdial.server import port_option, serve


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="0.0.0.0 opens it to the network.")
@port_option
@click.option("--no-worker", is_flag=True, help="Leave jobs to `humdial worker` processes.")
def command(host: str, port: int, no_worker: bool) -> None:
    """Run the web server and a worker."""
    serve(host, port, _greet, with_worker=not no_worker)


def _greet(address: str) -> None:
    if path := first_organizer_path():
        click.echo(f"Create the first organizer with this link. It works once:\n\n  {address}{path}\n")
