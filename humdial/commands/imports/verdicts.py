from pathlib import Path
from typing import Any

import click

from challenge.domain.teams import require_team
from challenge.models import Challenge
from humdial.terminal import EXISTING_PATH, challenge_argument, print_problems


@click.command()
@challenge_argument
@click.argument("path", type=EXISTING_PATH)
@click.option("--team", "team_name", required=True, metavar="T", help="The team whose replies were judged.")
@click.option("--language", default="", metavar="L", help="Needed only if neither the ids nor the path tell it.")
@click.option("--judge", "judge_name", default="", metavar="J", help="A name for the judge that gave them.")
@click.option("--audit-only", is_flag=True, help="Compare them in the judge audit, and leave the scores alone.")
@click.option(
    "--version", default="", metavar="V", help="Which of the team's packages was judged: a number, or current."
)
def command(challenge: Challenge, path: Path, team_name: str, **choices: Any) -> None:
    """Import the output of the organisers' judging scripts.

    PATH is one file, or a folder or ZIP of them. Verdicts on replies that differ between the team's versions are held
    back unless --version says which was judged.
    """
    from judging.domain.verdict_files.imports import (
        import_verdicts,
    )  # brings the HTTP client, which --help can do without

    team = require_team(challenge, team_name)
    imported = import_verdicts(team, path, **choices)
    print_problems(imported.warnings)
    click.echo(str(imported.summary))
