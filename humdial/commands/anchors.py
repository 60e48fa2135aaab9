import click

from challenge.models import Challenge
from humdial.terminal import challenge_argument
from scoring.domain.duplex.delay_anchors import pinned_anchors, read_anchors
from scoring.domain.duplex.pinned_anchors import pin_anchors
from scoring.domain.duplex.protocols import has_anchors


@click.command()
@challenge_argument
@click.argument("anchors", metavar="[A]", required=False)
@click.option("--reason", default="", metavar="R", help="For the audit log.")
def command(challenge: Challenge, anchors: str | None, reason: str) -> None:
    """Show or pin the delays that the delay score is measured against.

    A is 2026 for that year's (0.624 s and 2.531 s), FASTEST,BASELINE in seconds, or teams to take both from the teams.
    """
    if not has_anchors(challenge.protocol):
        raise click.ClickException("This protocol has no delay score, so it has no anchors.")
    if anchors is not None:
        pin_anchors(challenge, *read_anchors(anchors), reason=reason)
    for title, seconds in zip(("Fastest delay", "Baseline's delay"), pinned_anchors(challenge.protocol), strict=True):
        click.echo(f"{title}: {'from the teams' if seconds is None else f'{seconds:g} s, pinned'}")
