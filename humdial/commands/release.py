import shutil
from pathlib import Path

import click
from django.urls import reverse

from challenge.common.files import replacing
from challenge.models import Challenge
from challenge.storage.files import open_intact
from humdial.progress import progress_bar
from humdial.terminal import NEW_FILE, challenge_argument, warn
from scoring.domain.releases.changes import Changes
from scoring.domain.releases.freeze import freeze_release
from scoring.domain.releases.freshness import check_freshness
from scoring.domain.releases.keys import describe_key_change
from scoring.domain.releases.publication import describe_feedback_risk, publish_release
from scoring.domain.releases.stored import release_changes
from scoring.domain.result_formats import format_value


@click.command()
@challenge_argument
@click.option("--out", required=True, type=NEW_FILE, metavar="FILE.zip", help="Where to put a copy of the archive.")
@click.option("--note", default="", help="What this release is, or why it corrects an earlier one.")
@click.option("--accept-unscored", default="", metavar="REASON", help="Freeze although scores are outstanding.")
@click.option("--publish", type=click.Choice(["teams", "public"]), help="Who may see it besides the organizers.")
@click.option("--offer-archive", is_flag=True, help="With --publish public: let anyone download the archive.")
def command(
    challenge: Challenge, out: Path, note: str, accept_unscored: str, publish: str | None, offer_archive: bool
) -> None:
    """Freeze the results, and print their signature.

    It refuses while anything is unscored, unless --accept-unscored gives a reason for the record.
    """
    if offer_archive and publish != "public":
        raise click.UsageError("--offer-archive needs --publish public.")
    latest = challenge.releases.first()
    with replacing(out) as target, progress_bar("Freezing") as show:
        release = freeze_release(challenge, note=note, accept_unscored=accept_unscored, on_progress=show)
        with open_intact(str(release.archive)) as archive:
            shutil.copyfileobj(archive, target)
    if release == latest:
        warn(f"Nothing has changed since release {release.number}, so no new one was made.")
        if note.strip() not in ("", release.note):
            warn("Your note was not saved. To correct that release's note, use `humdial addendum`.")
    elif latest:
        _tell_changes(release_changes(latest, release))
    if publish:
        publish_release(release, publish, offer_archive=offer_archive)
        if risk := describe_feedback_risk(challenge):
            warn(risk)
    freshness = check_freshness(challenge)
    warnings = [freshness.rating_warning, freshness.appeal_warning, freshness.public_warning]
    for warning in filter(None, [describe_key_change(latest, release), *warnings]):
        warn(warning)
    where = f" It is public at {reverse('public-leaderboard', args=[challenge.slug])}" if release.is_public else ""
    click.echo(f"Wrote release {release.number} to {out}.{where}", err=True)
    click.echo(f"Its public key is {release.public_key}", err=True)
    click.echo(release.signature)


def _tell_changes(changes: Changes) -> None:
    lines = list(map(str, changes.causes))
    for team in changes.teams:
        moves = [
            f"{move.title} {format_value(move.before, move.column)} → {format_value(move.after, move.column)}."
            for move in team.moves
        ]
        lines.append(" ".join([f"{team.team}:", *moves, *map(str, team.causes)]))
    click.echo("\n".join(lines) or "No score changed.", err=True)
