import click

from challenge.challenges import create_challenge
from challenge.protocol import builtin_protocols, read_protocol_source
from humdial.database import open_database


@click.command()
@click.argument("name")
@click.option(
    "--protocol", required=True, metavar="P", help=f"A TOML file, or one of: {', '.join(builtin_protocols())}."
)
@click.option("--simulated", is_flag=True, help="Mark all its pages and exports as simulated data.")
def command(name: str, protocol: str, simulated: bool) -> None:
    """Create a challenge."""
    source = read_protocol_source(protocol)
    open_database()
    challenge = create_challenge(name, source, file=protocol, simulated=simulated)
    click.echo(f"Created “{challenge.name}”. Next: humdial import testset {challenge.slug} PATH")
