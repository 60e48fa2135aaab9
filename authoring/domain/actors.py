"""Adding actors, their links and their consent. A speaker is in one split only, over a whole event."""

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext

from authoring.models import Actor, Split
from challenge.accounts.events import links_of, lock_event, sharing_people
from challenge.accounts.links import DEFAULT_DAYS, issue_link
from challenge.accounts.members import create_account
from challenge.common.names import clean_name, fold
from challenge.common.problems import InputError, Message
from challenge.models import Challenge, Membership, Role, User
from challenge.models.log import log_action
from challenge.storage.consistency import lock


def active_actors(challenge: Challenge) -> QuerySet[Actor]:
    return challenge.actors.filter(withdrawn_at=None)


def namesakes(challenge: Challenge, name: str) -> list[Actor]:
    """This person in all challenges of the event. Withdrawn ones count, as their voice may be in a published set."""
    actors = Actor.objects.filter(challenge__in=sharing_people(challenge)).select_related("challenge", "user")
    return [actor for actor in actors if fold(actor.name) == fold(name)]


def actors_in_both_splits(challenge: Challenge) -> list[Actor]:
    """There can be some only if challenges that already had actors were joined into an event."""
    everyone = Actor.objects.filter(challenge__in=sharing_people(challenge))
    places = {(fold(name), split) for name, split in everyone.values_list("name", "split")}
    return [actor for actor in active_actors(challenge) if all((fold(actor.name), each) in places for each in Split)]


@transaction.atomic
def add_actor(
    challenge: Challenge,
    name: str,
    language: str,
    split: str,
    *,
    by: User | None,
    synthetic: bool = False,
    consent_text: str = "",
) -> Actor:
    """They have no account until they are given a link."""
    name = clean_name(name)
    if language not in challenge.protocol.languages or split not in Split.values:
        raise InputError("An actor needs one of the protocol's languages, and the split dev or test.")
    lock_event(challenge)
    for other in namesakes(challenge, name):
        if other.split != split:
            raise InputError(
                "%(name)s speaks in the %(split)s split of %(challenge)s, and no voice may be in both splits. If this "
                "is someone else, give a name that tells the two apart.",
                name=name,
                split=other.split,
                challenge=str(other.challenge),
            )
        if other.challenge == challenge and not other.withdrawn_at:
            raise InputError("%(name)s is an actor here already.", name=name)
    actor = challenge.actors.create(
        name=name, language=language, split=split, synthetic=synthetic, consent_text=consent_text.strip()
    )
    log_action(challenge, by, "actor.added", Message("Added %(name)s (%(role)s).", name=name, role=Message("Actor")))
    return actor


@transaction.atomic
def give_link(actor: Actor, *, by: User | None, days: int = DEFAULT_DAYS) -> str:
    """Returns the link's path. It ends their earlier link, and opens every challenge of the event that they act in."""
    return issue_link(_admit(actor), by=by, days=days, language=actor.language)


@transaction.atomic
def invite_actor(actor: Actor, *, by: User | None, days: int = DEFAULT_DAYS) -> str | None:
    """Like `give_link`, but a link that they have from another challenge of the event stays. Then it returns None."""
    if any(link.state == "valid" for link in links_of(_admit(actor))):
        return None
    return give_link(actor, by=by, days=days)


def _admit(actor: Actor) -> Membership:
    lock_event(actor.challenge)
    stored = lock(actor)
    if stored.withdrawn_at or stored.synthetic:
        raise InputError("%(name)s cannot be given a link.", name=actor.name)
    known = (other.user for other in namesakes(actor.challenge, actor.name) if other.user)
    actor.user = stored.user or next(known, None) or create_account(actor.name)
    actor.save(update_fields=["user"])
    return actor.challenge.memberships.get_or_create(user=actor.user, role=Role.ACTOR)[0]


def consent_wording(actor: Actor) -> str:
    """The organizer's own, or else the standard one in the reader's language."""
    return actor.consent_text or gettext(
        "I will record lines for a test set of %(challenge)s, with which spoken dialogue systems are evaluated.\n\n"
        "My recordings may be played to those systems and to human raters, given to the teams that take part, and "
        "published for research. They carry a number in place of my name, but my voice may be recognised. The name of "
        "my microphone and browser is kept with them.\n\n"
        "I am an adult and take part freely. I can stop at any time, and ask the organizer to delete my recordings. "
        "Copies that have already been given out or published cannot be called back."
    ) % {"challenge": actor.challenge.event or actor.challenge}


def record_consent(actor: Actor, wording: str) -> None:
    """The first consent stands, since the takes were made under it."""
    Actor.objects.filter(pk=actor.pk, consented_at=None).update(consented_at=timezone.now(), consented_to=wording)
    actor.refresh_from_db(fields=["consented_at", "consented_to"])
