"""Personal sign-in links. Whoever makes a link could use it, so a link never gives more rights than its maker has."""

import hashlib
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.http import HttpRequest
from django.urls import resolve, reverse
from django.utils import timezone
from django.utils.translation import get_supported_language_variant

from challenge.accounts.events import links_of, sharing_people
from challenge.common.problems import InputError, Message
from challenge.models import Challenge, Membership, Role, SignInLink, User
from challenge.models.log import log_action
from challenge.storage.consistency import lock

DEFAULT_DAYS = 30
MAX_DAYS = 365


def issue_link(membership: Membership, *, by: User | None, days: int = DEFAULT_DAYS, language: str = "") -> str:
    """Returns the link's path, and revokes the member's earlier ones. `by` is None on the command line."""
    if not may_sign_in_as(by, membership.user, membership):
        raise InputError(
            "%(name)s has rights outside the challenges that you organize, so only a site administrator can make a "
            "link for them.",
            name=str(membership.user),
        )
    with transaction.atomic():
        earlier = links_of(membership).first()
        language = language or (earlier.language if earlier else "")
        path = _replace_links(
            SignInLink(user=membership.user, membership=membership, issued_by=by, language=language), days
        )
        message = Message("Made a sign-in link for %(name)s.", name=str(membership.user))
        log_action(membership.challenge, by, "link.issued", message)
    return path


def issue_administrator_link(user: User, days: int = 1) -> str:
    """For the command line only: this is how a site administrator who forgot their password gets back in."""
    with transaction.atomic():
        return _replace_links(SignInLink(user=user), days)


def _replace_links(link: SignInLink, days: int) -> str:
    revoke(link.user, links_of(link.membership) if link.membership else link.user.links.filter(membership=None))
    return save_link(link, days)


def save_link(link: SignInLink, days: int) -> str:
    """Gives the link its token, and returns its path. It checks no rights, so call it only for a new account."""
    if not 1 <= days <= MAX_DAYS:
        raise InputError("A link can last from 1 to %(limit)s days.", limit=MAX_DAYS)
    token = secrets.token_urlsafe(24)
    link.digest = _digest(token)
    link.expires_at = timezone.now() + timedelta(days=days)
    link.save()
    return reverse("enter", args=[token])


def revoke_links(membership: Membership, *, by: User | None) -> None:
    with refusing_lockout(membership, by):
        if revoke(membership.user, links_of(membership)):
            message = Message("Revoked the sign-in link of %(name)s.", name=str(membership.user))
            log_action(membership.challenge, by, "link.revoked", message)


def revoke(user: User, links: QuerySet[SignInLink]) -> bool:
    """Also signs the user out everywhere if one of the links was ever used. Says whether there was one to revoke."""
    ids = list(links.filter(revoked_at=None).values_list("pk", flat=True))
    revoked = SignInLink.objects.filter(pk__in=ids)
    revoked.update(revoked_at=timezone.now())
    if revoked.exclude(last_used_at=None).exists():
        end_sessions(user)
    return bool(ids)


def revoke_outgrown(user: User) -> bool:
    """Revokes the links whose maker may have kept them, and has fewer rights than the account has by now."""
    links = user.links.filter(revoked_at=None).select_related("issued_by", "membership")
    outgrown = [link.pk for link in links if not may_sign_in_as(link.issued_by, user, link.membership)]
    return revoke(user, user.links.filter(pk__in=outgrown))


def end_sessions(user: User) -> None:
    """Signs the user out everywhere, and ends their API tokens."""
    User.objects.filter(pk=user.pk).update(session_epoch=F("session_epoch") + 1)
    user.refresh_from_db(fields=["session_epoch"])


@contextmanager
def refusing_lockout(membership: Membership, by: User | None) -> Iterator[None]:
    """A transaction for taking away a role or a link. It is undone if it shuts out its maker, or every organizer.

    The command line and site administrators can always let an organizer in again.
    """
    with transaction.atomic():
        if by is None or membership.role != Role.ORGANIZER:
            yield
            return
        # The lock keeps two organizers from shutting each other out at the same moment.
        challenge = lock(membership.challenge)
        before = _who_can_sign_in(challenge)
        yield
        after = _who_can_sign_in(challenge)
        if by in before - after:
            raise InputError(
                "That would end your own link, which is your only way to sign in. First set a password under your name "
                "in the top bar."
            )
        if (
            not by.is_superuser
            and before - after
            and not challenge.memberships.filter(role=Role.ORGANIZER, user__in=after)
        ):
            raise InputError("That would leave the challenge with no organizer who can sign in.")


def _who_can_sign_in(challenge: Challenge) -> set[User]:
    organizers = challenge.memberships.filter(role=Role.ORGANIZER).values("user")
    users = User.objects.filter(Q(pk__in=organizers) | Q(is_superuser=True), is_active=True)
    return {user for user in users if user.has_usable_password() or any(map(_opens, user.links.all()))}


def _opens(link: SignInLink) -> bool:
    """Whether the link still signs in. The maker's rights are checked again, as the account may have gained some."""
    return link.state == "valid" and link.user.is_active and may_sign_in_as(link.issued_by, link.user, link.membership)


def may_sign_in_as(maker: User | None, user: User, membership: Membership | None) -> bool:
    """Whether the user has no role outside the membership's challenge or event, and what the maker organizes."""
    if maker is None or maker.is_superuser:
        return True
    organized = maker.memberships.filter(role=Role.ORGANIZER).values("challenge")
    elsewhere = user.memberships.exclude(challenge__in=organized)
    if membership:
        elsewhere = elsewhere.exclude(challenge__in=sharing_people(membership.challenge))
    return not user.is_superuser and not elsewhere.exists()


def find_link(path: str) -> SignInLink | None:
    """The link at a path that `issue_link` returned. None once its member is removed."""
    return SignInLink.objects.filter(digest=_digest(resolve(path).kwargs["token"])).first()


def use_link(token: str) -> SignInLink:
    link = SignInLink.objects.select_related("user", "issued_by", "membership").filter(digest=_digest(token)).first()
    if link is None:
        raise InputError("This link is not known here. Check that you copied all of it.")
    if link.state == "expired":
        raise InputError("This link has expired. Ask the organizer for a new one.")
    unrevoked = SignInLink.objects.filter(pk=link.pk, revoked_at=None)
    if not _opens(link) or not unrevoked.update(last_used_at=timezone.now()):
        raise InputError("This link was revoked or replaced. Ask the organizer for a new one.")
    return link


def page_language(code: str) -> str | None:
    """The pages' language for a protocol's, such as zh-hans for zh."""
    try:
        return get_supported_language_variant(code)
    except LookupError:
        return None


def full_url(path: str, request: HttpRequest | None = None) -> str:
    """The address to give to someone else."""
    if settings.HUMDIAL_URL or request is None:
        return f"{settings.HUMDIAL_URL or 'http://127.0.0.1:8000'}{path}"
    return request.build_absolute_uri(path)


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()
