"""Giving and taking roles."""

import secrets
import unicodedata
from dataclasses import dataclass

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils.text import slugify

from challenge.accounts.events import STAFF, links_of, lock_event, same_role, spread
from challenge.accounts.links import end_sessions, refusing_lockout, revoke, revoke_links, revoke_outgrown
from challenge.accounts.usernames import find_user
from challenge.common.names import clean_name
from challenge.common.problems import InputError, Message
from challenge.models import Challenge, Membership, Role, Team, User
from challenge.models.log import log_action

ROLE_NAMES = {
    Role.ORGANIZER: Message("Organizer"),
    Role.AUDITOR: Message("Auditor"),
    Role.RATER: Message("Rater"),
    Role.TEAM: Message("Team member"),
    Role.ACTOR: Message("Actor"),
}


@dataclass(frozen=True)
class AddedAccount:
    membership: Membership
    ended_links: bool
    ended_sessions: bool  # and API tokens


def add_member(
    challenge: Challenge, name: str, role: str, team: Team | None = None, *, email: str = "", by: User | None
) -> Membership:
    """Makes a new account with no password. It never reuses one, so a name cannot open somebody else's account."""
    with transaction.atomic():
        return _grant(challenge, create_account(name, email), role, team, by)


def add_account(
    challenge: Challenge, username: str, role: str, team: Team | None = None, *, by: User | None
) -> AddedAccount:
    """Gives a role to someone who signs in with a password. A link stops if its maker would gain the role by it."""
    user = find_user(username)
    if user is None or not user.is_active or not user.has_usable_password():
        raise InputError("Nobody signs in with the username “%(name)s” and a password.", name=username)
    with transaction.atomic():
        membership, epoch = _grant(challenge, user, role, team, by), user.session_epoch
        if ended := revoke_outgrown(user):
            message = Message("Revoked the sign-in link of %(name)s.", name=str(user))
            log_action(challenge, by, "link.revoked", message)
        return AddedAccount(membership, ended, user.session_epoch != epoch)


def clean_email(address: str) -> str:
    """An address, or nothing. Chinese keyboards often give full-width signs."""
    address = unicodedata.normalize("NFKC", address).strip()
    try:
        if address:
            User._meta.get_field("email").clean(address, None)
    except ValidationError:
        raise InputError("“%(text)s” is not an email address.", text=address[:80]) from None
    return address


def create_account(name: str, email: str = "") -> User:
    name = clean_name(name)
    stem = slugify(name)[:40] or "member"
    return User.objects.create_user(f"{stem}-{secrets.token_hex(4)}", clean_email(email), name=name)


@transaction.atomic
def set_password(user: User, password: str) -> None:
    """Saves the password and the user's names, and ends the account's links, API tokens and sessions."""
    user.set_password(password)
    user.save(update_fields=["password", "name", "username"] if user.pk else None)
    for membership in user.memberships.all():
        revoke_links(membership, by=user)
    revoke(user, user.links.all())  # A site administrator's link belongs to no challenge.
    end_sessions(user)


def _grant(challenge: Challenge, user: User, role: str, team: Team | None, by: User | None) -> Membership:
    if role == Role.TEAM and (team is None or team.challenge_id != challenge.pk):
        raise InputError("A team member needs one of this challenge's teams.")
    if role != Role.TEAM and team is not None:
        raise InputError("Only a team member belongs to a team.")
    lock_event(challenge)
    membership, created = Membership.objects.get_or_create(
        challenge=challenge, user=user, role=role, defaults={"team": team}
    )
    if not created:
        raise InputError("%(name)s has this role already.", name=str(user))
    message = Message("Added %(name)s (%(role)s).", name=str(user), role=ROLE_NAMES[Role(role)])
    spread(membership)
    for held in same_role(membership).select_related("challenge"):
        log_action(held.challenge, by, "member.added", message)
    return membership


def remove_member(membership: Membership, *, by: User | None) -> None:
    """Takes the role away, over the whole event. The account stays, since the log names it."""
    if membership.role == Role.RATER:
        raise InputError("A rater is paused or excluded on the page of the raters, where their ratings are too.")
    if by == membership.user and membership.role == Role.ORGANIZER and not membership.user.is_superuser:
        raise InputError("You cannot remove yourself. Ask another organizer.")
    with transaction.atomic():
        lock_event(membership.challenge)
        with refusing_lockout(membership, by):
            _remove(membership, by)


def _remove(membership: Membership, by: User | None) -> None:
    revoke(membership.user, links_of(membership))
    for held in same_role(membership).select_related("challenge"):
        if held.role == Role.ORGANIZER:
            _revoke_ways_back(held)
        message = Message("Removed %(name)s (%(role)s).", name=str(held.user), role=ROLE_NAMES[Role(held.role)])
        log_action(held.challenge, by, "member.removed", message)
        held.delete()
    for user in User.objects.filter(links__issued_by=membership.user, links__revoked_at=None).distinct():
        revoke_outgrown(user)


def _revoke_ways_back(organizer: Membership) -> None:
    """Revokes the links that a removed member made for organizers and auditors, and may have kept."""
    fellows = organizer.challenge.memberships.filter(role__in=STAFF).select_related("user")
    for fellow in fellows:
        revoke(fellow.user, fellow.links.filter(issued_by=organizer.user))


def ensure_administrator(username: str) -> User:
    """For the command line. It never promotes an account, since organizers may hold links to it."""
    username = username.strip()
    if user := find_user(username):
        if not user.is_superuser:
            raise InputError("“%(name)s” is not a site administrator. Choose another username.", name=username)
        return user
    try:
        User._meta.get_field("username").clean(username, None)
    except ValidationError:
        raise InputError("A username has at most 150 letters, digits and the signs @ . + - _") from None
    return User.objects.create_superuser(username)
