import click

from challenge.accounts.first_organizer import first_organizer_path
from humdial.server import port_option, serve, serve_beside_parent

MAX_PROCESSES = 64


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="0.0.0.0 opens it to the network.")
@port_option
@click.option("--no-worker", is_flag=True, help="Leave jobs to `humdial worker` processes.")
@click.option(
    "--processes",
    default=1,
    show_default=True,
    type=click.IntRange(1, MAX_PROCESSES),
    help="Web processes, each of which can use a core. More than one need PostgreSQL.",
)
@click.option("--parent-socket", type=int, hidden=True)
def command(host: str, port: int, no_worker: bool, processes: int, parent_socket: int | None) -> None:
    """Run the web server and a worker."""
    if parent_socket is None:
        serve(host, port, _greet, with_worker=not no_worker, processes=processes)
    else:
        serve_beside_parent(parent_socket)


def _greet(address: str) -> None:
    if path := first_organizer_path():
        click.echo(f"Create the first organizer with this link. It works once:\n\n  {address}{path}\n")
