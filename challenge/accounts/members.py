"""Giving and taking roles."""

import secrets

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils.text import slugify

from challenge.accounts.links import end_sessions, refusing_lockout, revoke, revoke_links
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
}


def add_member(challenge: Challenge, name: str, role: str, team: Team | None = None, *, by: User | None) -> Membership:
    """Makes a new account with no password. It never reuses one, so a name cannot open somebody else's account."""
    with transaction.atomic():
        return _grant(challenge, create_account(name), role, team, by)


def add_account(
    challenge: Challenge, username: str, role: str, team: Team | None = None, *, by: User | None
) -> Membership:
    """Gives a role to someone who signs in with a password. Their links stop, as others may know them."""
    user = find_user(username)
    if user is None or not user.is_active or not user.has_usable_password():
        raise InputError("Nobody signs in with the username “%(name)s” and a password.", name=username)
    with transaction.atomic():
        if not user.memberships.filter(challenge=challenge).exists():
            revoke(user, user.links.all())
        return _grant(challenge, user, role, team, by)


def create_account(name: str) -> User:
    name = clean_name(name)
    stem = slugify(name)[:40] or "member"
    return User.objects.create_user(f"{stem}-{secrets.token_hex(4)}", name=name)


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
    membership, created = Membership.objects.get_or_create(
        challenge=challenge, user=user, role=role, defaults={"team": team}
    )
    if not created:
        raise InputError("%(name)s has this role already.", name=str(user))
    message = Message("Added %(name)s (%(role)s).", name=str(user), role=ROLE_NAMES[Role(role)])
    log_action(challenge, by, "member.added", message)
    return membership


def remove_member(membership: Membership, *, by: User | None) -> None:
    """Takes the role away. The account stays, since the log names it."""
    if membership.role == Role.RATER:
        raise InputError("A rater is paused or excluded on the page of the raters, where their ratings are too.")
    if by == membership.user and membership.role == Role.ORGANIZER and not membership.user.is_superuser:
        raise InputError("You cannot remove yourself. Ask another organizer.")
    with refusing_lockout(membership, by):
        revoke(membership.user, membership.links.all())
        if membership.role == Role.ORGANIZER:
            _revoke_ways_back(membership)
        message = Message(
            "Removed %(name)s (%(role)s).", name=str(membership.user), role=ROLE_NAMES[Role(membership.role)]
        )
        log_action(membership.challenge, by, "member.removed", message)
        membership.delete()


def _revoke_ways_back(organizer: Membership) -> None:
    """Revokes the links that a removed member made for organizers and auditors, and may have kept."""
    fellows = organizer.challenge.memberships.filter(role__in=[Role.ORGANIZER, Role.AUDITOR]).select_related("user")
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
