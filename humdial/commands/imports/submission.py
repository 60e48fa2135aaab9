from pathlib import Path
from typing import Any

import click

from challenge.audio.channels import CHANNEL_HELP, CHANNELS
from challenge.common.names import fold
from challenge.domain.imports import Source, queue_submission
from challenge.domain.imports.twins import Twins
from challenge.domain.teams import add_team, find_team, set_team_status
from challenge.models import Challenge, Job, Submission, Team
from humdial.terminal import EXISTING_PATH, challenge_argument, print_problems, reader_options, run_here, warn


@click.command()
@challenge_argument
@click.argument("path", type=EXISTING_PATH)
@click.option("--team", "team_name", required=True, metavar="T", help="The team; added if it is new.")
@click.option(
    "--status", type=click.Choice(Team.Status.values), help="A new team is ranked unless this says otherwise."
)
@click.option("--transcripts", is_flag=True, help="Trust the word-timed transcripts in the package.")
@click.option("--hardware", default="", help="Where the system was run, as delays depend on it. It is published.")
@click.option("--run-by", default="", help="Who ran the system. It goes into release archives.")
@click.option("--channel", type=click.Choice(CHANNELS, case_sensitive=False), help=CHANNEL_HELP)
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
    channel: str | None = None,
) -> None:
    """Import a team's package from a folder or a ZIP."""
    known = find_team(challenge, team_name)
    if known is None:
        _warn_of_other_names(challenge, team_name)
    options = {**options, "transcripts": transcripts, "channel": channel or options.get("channel", "")}

    def queue() -> Job:
        team = known or add_team(challenge, team_name, status or Team.Status.RANKED)
        source = Source(path, options=options)
        submission = queue_submission(team, source, hardware=hardware[:200], run_by=run_by[:200])
        return Job.objects.get(pk=submission.job_id or 0)

    submission = Submission.objects.get(job=run_here(queue, "Importing"))
    print_problems([*submission.report.problems, *Twins(challenge).warnings(submission)])
    team = submission.team
    if submission.state == Submission.State.REJECTED:
        if known is None and team.submissions.count() == 1:
            team.delete()
        raise click.ClickException("The package was rejected. Nothing was imported.")
    if submission.state == Submission.State.WAITING:
        raise click.ClickException(
            "This import stalled, so a worker has taken it over. The team's page will tell more."
        )
    set_team_status(team, status or team.status)
    if submission.state == Submission.State.UNCHANGED:
        click.echo(f"{team.name} has submitted these replies already. Nothing changed in them.")
    else:
        responses = submission.responses.all()
        faulty = sum(bool(faults) for faults in responses.values_list("faults", flat=True))
        fate = "not compared" if challenge.protocol.side_by_side else "with a penalty"
        click.echo(f"Imported version {submission.version} of {team.name}: {responses.count()} items, {faulty} {fate}.")


def _warn_of_other_names(challenge: Challenge, name: str) -> None:
    """Warns if the name is another team's former name, which a script may still use."""
    for team in challenge.teams.all():
        if fold(name) in map(fold, team.other_names):
            warn(f"“{name}” is added as a new team, although {team.name} also goes by that name.")
