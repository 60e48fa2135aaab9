from pathlib import Path
from typing import Any

import click

from challenge.imports import Source, queue_submission
from challenge.models import Challenge, Job, Submission, Team
from challenge.teams import add_team, find_team, set_team_status
from humdial.terminal import EXISTING_PATH, challenge_argument, print_problems, reader_options, run_here


@click.command()
@challenge_argument
@click.argument("path", type=EXISTING_PATH)
@click.option("--team", "team_name", required=True, metavar="T", help="The team; added if it is new.")
@click.option(
    "--status", type=click.Choice(Team.Status.values), help="A new team is ranked unless this says otherwise."
)
@click.option("--transcripts", is_flag=True, help="Trust the word-timed transcripts in the package.")
@click.option("--hardware", default="", help="Where the system was run. Delays compare only on equal hardware.")
@click.option("--run-by", default="", help="Who ran the system.")
@reader_options
def command(
    challenge: Challenge,
    path: Path,
    team_name: str,
    status: str | None,
    transcripts: bool,
    hardware: str,
    run_by: str,
    options: dict[str, Any],
) -> None:
    """Import a team's package from a folder or a ZIP."""
    known = find_team(challenge, team_name)

    def queue() -> Job:
        team = known or add_team(challenge, team_name, status or Team.Status.RANKED)
        source = Source(path, options={**options, "transcripts": transcripts})
        submission = queue_submission(team, source, hardware=hardware[:200], run_by=run_by[:200])
        return Job.objects.get(pk=submission.job_id or 0)

    submission = Submission.objects.get(job=run_here(queue, "Importing"))
    print_problems(submission.report.problems)
    team = submission.team
    if submission.state == Submission.State.REJECTED:
        if known is None:
            team.delete()
        raise click.ClickException("The package was rejected. Nothing was imported.")
    set_team_status(team, status or team.status)
    if submission.state == Submission.State.UNCHANGED:
        click.echo(f"{team.name} has submitted these replies already. Nothing changed.")
    else:
        responses = submission.responses.all()
        faulty = sum(bool(faults) for faults in responses.values_list("faults", flat=True))
        click.echo(
            f"Imported version {submission.version} of {team.name}: {responses.count()} items, {faulty} with a penalty."
        )
