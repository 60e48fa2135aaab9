"""Teams sign up, and organizers approve or decline them."""

import hashlib
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace

from django.db import transaction

from challenge.accounts.links import save_link
from challenge.accounts.members import clean_email, create_account
from challenge.common.names import clean_name, fold
from challenge.common.problems import InputError, Message, Problem, Report
from challenge.domain.events.settings import find_tracks, log_event, tracks_of
from challenge.domain.mail import mail_link, queue_mail
from challenge.models import Challenge, Event, Membership, Registration, Role, SignInLink, Team, User
from challenge.models.log import log_action
from challenge.storage.consistency import lock

LINK_DAYS = 180  # Months pass between registration and results.
MAX_MEMBERS = 30
MAX_WAITING = 1000
State = Registration.State


@dataclass(frozen=True)
class Person:
    name: str
    email: str = ""


@dataclass(frozen=True)
class Application:
    """`file` and `line` say where an imported one stands."""

    name: str
    affiliation: str
    members: Sequence[Person]
    tracks: Sequence[str]
    language: str = ""
    file: str = ""
    line: int | None = None


def rules_digest(event: Event) -> str:
    """Tells whether the rules that a team read are still the rules."""
    return hashlib.sha256(event.rules.encode()).hexdigest()


def describe_waiting_teams(challenge: Challenge) -> Message | None:
    """Those that have signed up for this challenge's track."""
    waiting = Registration.objects.filter(event__challenges=challenge, state=State.PENDING)
    if count := sum(challenge.track in tracks for tracks in waiting.values_list("tracks", flat=True)):
        return Message("Teams that have signed up and await your approval: %(count)s.", count=count)
    return None


@transaction.atomic
def sign_up(event: Event, application: Application, *, shown_rules: str | None = None) -> Registration:
    """Sending the same application again changes nothing. It mails nobody, as anyone can name any address."""
    event = lock(event)
    application = _cleaned(application, list(tracks_of(event)))
    if not any(person.email for person in application.members):
        raise InputError("Give an email address for at least one member, so that the organizers can reach you.")
    earlier = event.registrations.exclude(state=State.DECLINED).filter(name=application.name)
    if repeated := next((each for each in earlier if _repeats(application, each)), None):
        return repeated
    if not event.registration_open:
        raise InputError("Registration is closed.")
    if shown_rules not in (None, rules_digest(event)):
        raise InputError("The rules changed after you opened this page. Read them again, and then sign up.")
    _refuse_taken(application.name, _taken_names(event))
    _refuse_more(event, 1)
    return event.registrations.create(**_stored(application), accepted_rules=event.rules)


@transaction.atomic
def import_teams(event: Event, applications: Sequence[Application], *, by: User | None) -> list[Registration]:
    """Puts every team of the list among those waiting, or none. Raises InputError with every problem of the list."""
    event = lock(event)
    _refuse_more(event, len(applications))
    report, tracks, taken, made = Report(), list(tracks_of(event)), _taken_names(event), []
    for application in applications:
        try:
            cleaned = _cleaned(application, tracks)
            _refuse_taken(cleaned.name, taken)
            taken.add(fold(cleaned.name))
            made.append(event.registrations.create(**_stored(cleaned)))
        except InputError as error:
            report.add([Problem("error", error.message, application.file, application.line)])
    report.raise_errors()
    log_event(event, by, "registration.imported", Message("Imported a list. Teams: %(count)s.", count=len(made)))
    return made


def _cleaned(application: Application, tracks: list[str]) -> Application:
    if not 0 < len(application.members) <= MAX_MEMBERS:
        raise InputError("A team has from 1 to %(limit)s members.", limit=MAX_MEMBERS)
    members = [Person(clean_name(each.name), clean_email(each.email)) for each in application.members]
    for number, person in enumerate(members):
        for earlier in members[:number]:
            if (fold(person.email) or fold(person.name)) == (fold(earlier.email) or fold(earlier.name)):
                raise InputError("“%(name)s” is among the members twice.", name=person.email or person.name)
    return replace(
        application,
        name=clean_name(application.name),
        affiliation=application.affiliation.strip() and clean_name(application.affiliation),
        members=members,
        tracks=find_tracks(list(application.tracks or (tracks if len(tracks) == 1 else [])), tracks),
    )


def _stored(application: Application) -> dict[str, object]:
    return {key: value for key, value in asdict(application).items() if key not in ("file", "line")}


def _repeats(application: Application, earlier: Registration) -> bool:
    return all(getattr(earlier, key) == value for key, value in _stored(application).items() if key != "language")


def _taken_names(event: Event) -> set[str]:
    waiting = event.registrations.filter(state=State.PENDING).values_list("name", flat=True)
    return {*map(fold, waiting), *map(fold, event.entrants.values_list("name", flat=True))}


def _refuse_taken(name: str, taken: set[str]) -> None:
    if fold(name) in taken:
        raise InputError(
            "A team named “%(name)s” has signed up already. If it is yours, an organizer can change its details.",
            name=name,
        )


def _refuse_more(event: Event, count: int) -> None:
    if event.registrations.filter(state=State.PENDING).count() + count > MAX_WAITING:
        raise InputError("At most %(limit)s teams can wait for approval at a time.", limit=MAX_WAITING)


@transaction.atomic
def approve(event: Event, ids: Sequence[int], *, by: User | None, days: int = LINK_DAYS) -> list[str]:
    """Approves all of those that still wait, or none. Returns the paths of the members' links, which are mailed too.

    Every member gets a new account. An address that someone typed never opens an existing one.
    """
    event = lock(event)
    if not {*ids} <= {*event.registrations.values_list("pk", flat=True)}:
        raise InputError("One of these registrations is not this event's.")
    tracks, paths = tracks_of(event), []
    taken = {*map(fold, event.entrants.values_list("name", flat=True))}
    for registration in event.registrations.filter(pk__in=ids, state=State.PENDING):
        if fold(registration.name) in taken:
            raise InputError(
                "The event has a team named “%(name)s” by now. Decline this registration, or rename that team.",
                name=registration.name,
            )
        paths += _admit(registration, [each for track in registration.tracks for each in tracks[track]], by, days)
    return paths


def _admit(registration: Registration, challenges: list[Challenge], by: User | None, days: int) -> list[str]:
    """All of it is new, so it skips the checks of `add_member`, with which 100 teams would lock SQLite too long."""
    entrant = registration.event.entrants.create(name=registration.name, affiliation=registration.affiliation)
    teams = Team.objects.bulk_create(Team(challenge=each, entrant=entrant, name=entrant.name) for each in challenges)
    paths = []
    for person in registration.members:
        user = create_account(person["name"], person["email"])
        first, *_ = Membership.objects.bulk_create(
            Membership(challenge=team.challenge, user=user, role=Role.TEAM, team=team) for team in teams
        )
        link = SignInLink(user=user, membership=first, issued_by=by, language=registration.language)
        paths.append(save_link(link, days))
        mail_link(first.challenge, link, paths[-1])
    registration.state, registration.entrant = State.APPROVED, entrant
    registration.save(update_fields=["state", "entrant"])
    message = Message(
        "Approved the registration of %(team)s, and made links for: %(members)s.",
        team=registration.name,
        members=", ".join(person["name"] for person in registration.members),
    )
    for challenge in challenges:
        log_action(challenge, by, "registration.approved", message)
    return paths


@transaction.atomic
def decline(registration: Registration, reason: str = "", *, by: User | None) -> None:
    """Frees the name. Only with a reason are the members mailed, so that junk can be declined in silence."""
    event = lock(registration.event)
    registration.refresh_from_db()
    if registration.state == State.APPROVED:
        raise InputError("%(team)s is approved already.", team=registration.name)
    if registration.state == State.DECLINED:
        return
    registration.state, registration.reason = State.DECLINED, reason
    registration.save(update_fields=["state", "reason"])
    message = Message("Declined the registration of %(team)s.", team=registration.name)
    log_event(event, by, "registration.declined", message, reason)
    for person in registration.members if reason else []:
        subject = Message("The registration of %(team)s was declined", team=registration.name)
        queue_mail(event.challenges.earliest("pk"), person["email"], registration.language, subject, reason)
