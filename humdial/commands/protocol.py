import click

from challenge.protocol import builtin_protocols, load_protocol, read_protocol_source
from humdial.terminal import load_and_warn, print_table


@click.command()
@click.argument("name", metavar="[P]", required=False)
def command(name: str | None) -> None:
    """List the built-in protocols, or check one and print it.

    To start your own: humdial protocol naturalness > mine.toml
    """
    if name is None:
        print_table(["name", "title"], ([known, load_protocol(known).title] for known in builtin_protocols()))
    else:
        load_and_warn(name)
        click.echo(read_protocol_source(name), nl=False)
