"""How long exports, freezing and verifying take on a simulated challenge: 8 teams, and 20 raters who rate every clip.

Each command runs once as a user would run it, so its time includes starting Python.
"""

import tempfile
from pathlib import Path

import click

from benchmarks.installation import Installation

PANEL = 10


def fill(count: int) -> None:
    from benchmarks.simulated_challenge import add_ratings, add_verdicts, build_challenge

    challenge = build_challenge(count)
    add_verdicts(challenge)
    add_ratings(challenge, PANEL, PANEL)


@click.command(help=__doc__)
@click.option("--count", default=150, show_default=True, help="Dialogues for each language and task.")
def main(count: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        installation = Installation(Path(folder) / "home")
        installation.attach()
        fill(count)
        click.echo("| Command | Seconds | Memory, MB | File, MB |\n|---|---|---|---|")
        commands = [("export", "Simulated", "--out", f"results.{suffix}") for suffix in ("csv", "json", "html", "xlsx")]
        for command in [*commands, ("release", "Simulated", "--out", "release.zip"), ("verify", "release.zip")]:
            seconds, megabytes = installation.measure(*command)
            size = (installation.home / command[-1]).stat().st_size / 1e6
            click.echo(f"| {command[0]} {command[-1]} | {seconds:.1f} | {megabytes:.0f} | {size:.1f} |")


if __name__ == "__main__":
    main()
