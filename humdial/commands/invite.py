from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TypeVar

import click
from django.db import transaction

from annotation.domain.panel import invitations
from annotation.domain.panel.invitee_lists import read_person, read_saved_list
from annotation.models import Rater
from challenge.accounts.links import (
    DEFAULT_DAYS,
    MAX_DAYS,
    full_url,
    issue_administrator_link,
    issue_link,
    revoke_links,
)
from challenge.accounts.members import add_member, ensure_administrator
from challenge.common.names import clean_name, find_named, fold
from challenge.common.tables.reader import read_table_bytes
from challenge.domain.challenges import find_challenge
from challenge.domain.mail import send_link
from challenge.domain.teams import require_team
from challenge.models import Challenge, Membership, Role, Team
from humdial.domain.database import open_database
from humdial.terminal import EXISTING_FILE, print_table

Links = list[tuple[str, str]]  # a person's name, and their link's path
Person = TypeVar("Person")


@click.command()
@click.argument("challenge_name", metavar="NAME", required=False)
@click.argument("people", metavar="PERSON...", nargs=-1)
@click.option(
    "--role",
    type=click.Choice([role.value for role in Role if role != Role.ACTOR]),
    help="By default rater, or team if --team is given.",
)
@click.option("--language", default="", metavar="L", help="The language that the raters rate, such as zh or en.")
@click.option("--team", "team_name", metavar="T", help="The team that they belong to.")
@click.option("--list", "table", type=EXISTING_FILE, help="A CSV or XLSX file of raters: name, language.")
@click.option(
    "--days",
    type=click.IntRange(1, MAX_DAYS),
    help=f"Until it expires. By default {DEFAULT_DAYS}, or 1 with --administrator.",
)
@click.option("--renew", is_flag=True, help="Replace the links of people who are invited already.")
@click.option("--revoke", is_flag=True, help="End their links and their sessions.")
@click.option("--administrator", metavar="USERNAME", help="Instead, a link for a site administrator, new or not.")
def command(
    challenge_name: str | None,
    people: tuple[str, ...],
    role: str | None,
    language: str,
    team_name: str | None,
    table: Path | None,
    days: int | None,
    renew: bool,
    revoke: bool,
    administrator: str | None,
) -> None:
    """Print personal sign-in links for the challenge NAME.

    Links start with HUMDIAL_URL. They are stored only as hashes, so they cannot be printed again.
    """
    role = role or (Role.TEAM if team_name else Role.RATER)
    if administrator and not challenge_name:
        open_database()
        click.echo(full_url(issue_administrator_link(ensure_administrator(administrator), days or 1)))
        return
    if administrator or not challenge_name or not (people or table):
        raise click.UsageError("Name a challenge and at least one person, or give --administrator alone.")
    if table and (role != Role.RATER or renew or revoke):
        raise click.UsageError("--list is for inviting new raters.")
    if renew and revoke:
        raise click.UsageError("Give either --renew or --revoke.")
    open_database()
    challenge = find_challenge(challenge_name)
    team = require_team(challenge, team_name) if team_name else None
    names, days = [clean_name(person) for person in people], days or DEFAULT_DAYS
    with transaction.atomic():
        if revoke:
            _revoke(challenge, names, role, team, language)
            click.echo(f"Revoked the links of {', '.join(names)}.")
            return
        if renew:
            links = _renew(challenge, names, role, team, language, days)
        elif role == Role.RATER and not team:
            links = _invite_raters(challenge, names, language, table, days)
        else:
            links = _invite_members(challenge, names, role, team, language, days)
    print_table(["name", "link"], [(name, full_url(path)) for name, path in links])


def _invite_raters(challenge: Challenge, names: list[str], language: str, table: Path | None, days: int) -> Links:
    codes = challenge.protocol.languages
    invitees = [invitations.Invitee(*read_person(name, language, codes)) for name in names]
    if table:
        invitees += read_saved_list(read_table_bytes(table, str(table)), str(table), language, codes)
    return [(each.rater.name, each.path) for each in invitations.invite_raters(challenge, invitees, by=None, days=days)]


def _invite_members(
    challenge: Challenge, names: list[str], role: str, team: Team | None, language: str, days: int
) -> Links:
    links = []
    for name in names:
        invited = challenge.memberships.filter(role=role, team=team).values_list("user__name", flat=True)
        if fold(name) in map(fold, invited):
            raise click.ClickException(f"{name} is invited already. --renew gives them a new link.")
        membership = add_member(challenge, name, role, team, by=None)
        links.append((name, issue_link(membership, by=None, days=days, language=language[:16])))
    return links


def _renew(challenge: Challenge, names: list[str], role: str, team: Team | None, language: str, days: int) -> Links:
    if role == Role.RATER:
        return [
            (name, invitations.give_link(_rater(challenge, name, language), by=None, days=days).path) for name in names
        ]
    return [(name, send_link(_member(challenge, name, role, team), by=None, days=days)) for name in names]


def _revoke(challenge: Challenge, names: list[str], role: str, team: Team | None, language: str) -> None:
    for name in names:
        if role == Role.RATER:
            invitations.revoke_link(_rater(challenge, name, language), by=None)
        else:
            revoke_links(_member(challenge, name, role, team), by=None)


def _rater(challenge: Challenge, name: str, language: str) -> Rater:
    found = challenge.raters.all()
    if language:
        found = found.filter(language=invitations.find_language(challenge, language))
    return _only(name, found, lambda rater: rater.name, Role.RATER)


def _member(challenge: Challenge, name: str, role: str, team: Team | None) -> Membership:
    found = challenge.memberships.filter(role=role).select_related("user")
    if team:
        found = found.filter(team=team)
    return _only(name, found, lambda membership: membership.user.name, role)


def _only(name: str, people: Iterable[Person], name_of: Callable[[Person], str], role: str) -> Person:
    spelling = find_named(name, sorted({name_of(person) for person in people}))
    found = [person for person in people if name_of(person) == spelling]
    if (count := len(found)) == 0:
        raise click.ClickException(f"Nobody named {name} has the role “{role}”.")
    if count > 1:
        raise click.ClickException(f"{count} people are named {name}. Add --language or --team, or use the browser.")
    return found[0]
