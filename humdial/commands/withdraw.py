import click

from challenge.domain.item_names import find_items
from challenge.models import Challenge
from challenge.models.log import name_item
from humdial.terminal import challenge_argument, print_team_effects, warn
from scoring.domain.errata.changes import preview_errata
from scoring.domain.errata.withdrawals import restore_items, withdraw_items


@click.command()
@challenge_argument
@click.argument("names", nargs=-1, required=True, metavar="ITEM...")
@click.option("--reason", required=True, help="For the audit log and the next release. Teams are not shown it.")
@click.option("--undo", is_flag=True, help="Let withdrawn items count again.")
@click.option("--preview", is_flag=True, help="Only show the effect on each team.")
def command(challenge: Challenge, names: tuple[str, ...], reason: str, undo: bool, preview: bool) -> None:
    """Take items out of every team's scores.

    An ITEM is an id, LANGUAGE/TASK/ID, a file's name, or the blind name that teams got. Its evidence is kept.
    """
    items, change = find_items(challenge, names), restore_items if undo else withdraw_items
    found = preview_errata(challenge, lambda: change(challenge, items, reason=reason))
    if not preview:
        changed = change(challenge, items, reason=reason)
        click.echo(f"{'Restored' if undo else 'Withdrew'} {', '.join(map(name_item, changed))}.")
    print_team_effects(found.amendment)
    for effect in found.effects:
        warn(effect)
