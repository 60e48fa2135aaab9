"""Bringing raters onto the panel, and their personal links."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from django.db import transaction
from django.db.models import QuerySet

from annotation.domain.assignment.pool import return_assignments
from annotation.domain.panel.raters import mark_link_revoked
from annotation.domain.tables.names import LANGUAGES
from annotation.models import Assignment, Rater, Source
from challenge.accounts.events import keep_links, same_role, sharing_people
from challenge.accounts.links import DEFAULT_DAYS, revoke_links
from challenge.accounts.members import add_member
from challenge.common.names import clean_name, fold
from challenge.common.problems import InputError, Message, Problem, Report
from challenge.domain.mail import send_link
from challenge.models import Challenge, Membership, Role, User
from challenge.models.log import log_action
from challenge.storage.consistency import lock

MAX_AT_ONCE = 500


@dataclass(frozen=True)
class Invitee:
    name: str
    language: str
    line: int | None = None
    file: str = ""
    email: str = ""


@dataclass(frozen=True)
class Invitation:
    """Only a hash of the link is stored, so this is the one chance to pass it on."""

    rater: Rater
    path: str


@transaction.atomic
def invite_raters(
    challenge: Challenge, invitees: Sequence[Invitee], *, by: User | None, days: int = DEFAULT_DAYS
) -> list[Invitation]:
    added = zip(add_raters(challenge, invitees), invitees, strict=True)
    return [give_link(rater, by=by, days=days, email=invitee.email) for rater, invitee in added]


@transaction.atomic
def add_raters(challenge: Challenge, invitees: Sequence[Invitee]) -> list[Rater]:
    """Adds everyone on the list, or nobody. Raises InputError with every problem of the list."""
    if not 0 < len(invitees) <= MAX_AT_ONCE:
        raise InputError("Invite from 1 to %(limit)s raters at a time.", limit=MAX_AT_ONCE)
    report, raters = Report(), []
    for invitee in invitees:
        try:
            raters.append(add_rater(challenge, invitee.name, invitee.language))
        except InputError as error:
            report.add([Problem("error", error.message, invitee.file, invitee.line)])
    report.raise_errors()
    return raters


def invite_rater(
    challenge: Challenge, name: str, language: str, *, by: User | None, days: int = DEFAULT_DAYS, email: str = ""
) -> Invitation:
    return invite_raters(challenge, [Invitee(name, language, email=email)], by=by, days=days)[0]


@transaction.atomic
def add_rater(challenge: Challenge, name: str, language: str, *, user: User | None = None) -> Rater:
    """Adds a rater who has no personal link, such as one who rates from a kit."""
    name, language = clean_name(name), find_language(challenge, language)
    lock(challenge)
    if fold(name) in map(fold, challenge.raters.filter(language=language).values_list("name", flat=True)):
        raise InputError("%(name)s is already on the panel for this language.", name=name)
    return Rater.objects.create(challenge=challenge, name=name, language=language, user=user)


@transaction.atomic
def give_link(rater: Rater, *, by: User | None, days: int = DEFAULT_DAYS, email: str = "") -> Invitation:
    """A first link, or a new one that ends the earlier. It undoes a revocation, but no pause or exclusion.

    Each is mailed to the `email` that came with the first.
    """
    if rater.user is None:
        namesakes = _on_other_panels(rater.challenge).filter(language=rater.language)
        if any(fold(other.name) == fold(rater.name) for other in namesakes):
            raise InputError(
                "%(name)s rates for this event already. Add them from the event's raters, so that they keep one link.",
                name=rater.name,
            )
        rater.user = add_member(rater.challenge, rater.name, Role.RATER, email=email, by=by).user
        rater.save(update_fields=["user"])
    _mark_link_revoked(rater, False)
    return Invitation(rater, send_link(_membership(rater), by=by, days=days, language=rater.language))


@transaction.atomic
def revoke_link(rater: Rater, *, by: User | None) -> None:
    """Signs the rater out, and pauses them so that their share of the work goes to others. Their ratings count."""
    if rater.user is not None:
        _mark_link_revoked(rater, True)
        revoke_links(_membership(rater), by=by)


@transaction.atomic
def remove_rater(rater: Rater, *, by: User | None) -> None:
    """Removes someone invited by mistake. A rater who has left evidence can only be paused or excluded."""
    if rater.assignments.filter(source=Source.KIT, state=Assignment.State.OPEN).exists():
        raise InputError("%(name)s has a kit's sheet, which could then not be imported.", name=rater.name)
    return_assignments(rater)
    if rater.assignments.exclude(state=Assignment.State.RETURNED).exists() or rater.exclusions.exists():
        raise InputError("%(name)s has begun to work, and can only be paused or excluded.", name=rater.name)
    if any(study.chosen_raters.count() == 1 for study in rater.chosen_for.all()):
        raise InputError("%(name)s is the only rater chosen for a study, and can only be paused.", name=rater.name)
    if rater.user is not None:
        membership = _membership(rater)
        keep_links(membership)
        if same_role(membership).count() == 1:
            revoke_links(membership, by=by)
        membership.delete()
    log_action(rater.challenge, by, "rater.removed", Message("Removed the rater %(name)s.", name=rater.name))
    rater.assignments.all().delete()
    rater.delete()


@transaction.atomic
def join_panel(challenge: Challenge, user: User, language: str) -> Rater:
    """Makes an organizer a rater too, with the account that they have."""
    if challenge.raters.filter(user=user).exists():
        raise InputError("You are on the panel already.")
    rater = add_rater(challenge, str(user), language, user=user)
    _membership(rater)
    log_action(challenge, user, "rater.joined", Message("%(name)s joined the panel.", name=rater.name))
    return rater


def raters_to_share(challenge: Challenge) -> list[Rater]:
    """The event's raters who are not on this panel and could be. Someone excluded from any panel is not offered."""
    elsewhere = _on_other_panels(challenge)
    unfit = [
        *elsewhere.filter(state=Rater.State.EXCLUDED).values_list("user", flat=True),
        *challenge.raters.exclude(user=None).values_list("user", flat=True),
    ]
    offered = elsewhere.filter(language__in=challenge.protocol.languages, link_revoked=False).exclude(user__in=unfit)
    return list({rater.user_id: rater for rater in offered.order_by("language", "pk")}.values())


@transaction.atomic
def share_raters(challenge: Challenge, ids: Collection[int], *, by: User | None) -> list[Rater]:
    """Puts the event's raters with these ids on this panel too. Their links go on working, and open both."""
    lock(challenge)
    chosen = [rater for rater in raters_to_share(challenge) if rater.pk in ids]
    if not chosen or len(chosen) < len(set(ids)):
        raise InputError("Choose from the event's raters who are not on this panel yet.")
    added = [add_rater(challenge, each.name, each.language, user=each.user) for each in chosen]
    for rater in added:
        _membership(rater)
        log_action(challenge, by, "rater.joined", Message("%(name)s joined the panel.", name=rater.name))
    return added


def _on_other_panels(challenge: Challenge) -> QuerySet[Rater]:
    others = sharing_people(challenge).exclude(pk=challenge.pk)
    return Rater.objects.filter(challenge__in=others, crowd=None, user__isnull=False)


def _mark_link_revoked(rater: Rater, revoked: bool) -> None:
    """The one link serves every panel of the event."""
    for each in [rater, *_on_other_panels(rater.challenge).filter(user=rater.user)]:
        mark_link_revoked(each, revoked)


def find_language(challenge: Challenge, name: str) -> str:
    languages = challenge.protocol.languages
    if not name.strip():
        if len(languages) > 1:
            raise InputError("Give this rater a language: %(known)s.", known=", ".join(languages))
        return languages[0]
    for code in (name.strip().lower(), LANGUAGES.find(name)):
        if code in languages:
            return code
    raise InputError("The language “%(name)s” is not one of: %(known)s.", name=name[:50], known=", ".join(languages))


def _membership(rater: Rater) -> Membership:
    return Membership.objects.get_or_create(challenge=rater.challenge, user=rater.user, role=Role.RATER)[0]
