from collections.abc import Sequence

import click

from challenge.domain.challenges import create_challenge
from challenge.protocol import builtin_protocols, read_protocol_source
from challenge.protocol.loader import write_languages
from humdial.commands.prompts import warn_of_prompts, with_prompt_files
from humdial.domain.database import open_database
from humdial.terminal import load_and_warn
from scoring.domain.duplex.delay_anchors import ANCHORS_HELP, read_anchors, write_anchors


@click.command()
@click.argument("name")
@click.option(
    "--protocol", required=True, metavar="P", help=f"A TOML file, or one of: {', '.join(builtin_protocols())}."
)
@click.option(
    "--language",
    "languages",
    metavar="CODE",
    multiple=True,
    help="The language that is spoken and rated, such as zh, in place of the protocol's. It can be repeated.",
)
@click.option("--simulated", is_flag=True, help="Mark all its pages and exports as simulated data.")
@click.option(
    "--prompt",
    "prompts",
    metavar="[TASK=]FILE",
    multiple=True,
    help="A judge prompt in place of the built-in one. Replies are then not fenced off from the instructions.",
)
@click.option("--anchors", metavar="A", help=ANCHORS_HELP)
def command(
    name: str,
    protocol: str,
    simulated: bool,
    prompts: Sequence[str] = (),
    anchors: str | None = None,
    languages: Sequence[str] = (),
) -> None:
    """Create a challenge."""
    source = read_protocol_source(protocol)
    load_and_warn(protocol)  # The protocol's mistakes are reported before those of prompts and anchors.
    source = with_prompt_files(source, prompts)
    if languages:
        source = write_languages(source, languages)
    if anchors is not None:
        source = write_anchors(source, read_anchors(anchors))
    open_database()
    challenge = create_challenge(name, source, file=protocol, simulated=simulated)
    warn_of_prompts(challenge.protocol)
    click.echo(f"Created “{challenge.name}”. Next: humdial import testset {challenge.slug} PATH")
