"""Making an event of a challenge, and putting further challenges into it."""

import hashlib
from collections import Counter
from dataclasses import dataclass

from django.db import transaction
from django.db.models import QuerySet

from challenge.accounts.access import access_to
from challenge.accounts.events import STAFF, spread
from challenge.accounts.links import revoke
from challenge.common.names import clean_name, find_named, fold
from challenge.common.problems import InputError, Message
from challenge.domain.challenges import free_slug
from challenge.domain.events.settings import log_event, refuse_taken_name, tracks_of
from challenge.domain.teams import add_team
from challenge.models import Challenge, Entrant, Event, Membership, Role, SignInLink, Team, User
from challenge.storage.consistency import lock


@dataclass(frozen=True)
class Match:
    """A team of the challenge, and the event's team of the same name. Their members become one set."""

    team: Team
    entrant: Entrant
    members: list[User]
    entrant_members: list[User]


@dataclass(frozen=True)
class Plan:
    """What putting a challenge into an event would change."""

    track: str
    matched: list[Match]
    new: list[Team]  # teams that the event does not have yet
    entering: list[Entrant]  # teams of the track that the challenge does not have yet
    staff: list[Membership]  # organizers and auditors who gain the role in further challenges
    ending: list[SignInLink]  # links whose maker would gain a way into a challenge that they do not organize

    @property
    def digest(self) -> str:
        """Tells whether what was shown is still what would be done."""
        pairs = [[match.team, match.entrant, *match.members, *match.entrant_members] for match in self.matched]
        groups: list[list] = [*pairs, self.new, self.entering, self.staff, self.ending]
        return hashlib.sha256(repr([self.track, [[row.pk for row in rows] for rows in groups]]).encode()).hexdigest()


def events_organized_by(user: User) -> QuerySet[Event]:
    if user.is_superuser:
        return Event.objects.all()
    return Event.objects.filter(pk__in=user.memberships.filter(role=Role.ORGANIZER).values("challenge__event"))


@transaction.atomic
def create_event(name: str, challenge: Challenge, track: str = "", by: User | None = None) -> Event:
    """An event begins with one challenge, whose organizers are its own."""
    name = clean_name(name)
    refuse_taken_name(name)
    event = Event.objects.create(name=name, slug=free_slug(name, Event))
    join_event(event, challenge, track, by)
    return event


def plan_joining(event: Event, challenge: Challenge, track: str = "", by: User | None = None) -> Plan:
    """Only an organizer of both may join them, since the organizers of each come to organize the other."""
    if challenge.event_id:
        raise InputError("This challenge is in an event already.")
    tracks = tracks_of(event)
    if by and not all(access_to(each, by).can_organize for each in [challenge, *event.challenges.all()]):
        raise InputError("Only someone who organizes both the challenge and the event can put one into the other.")
    track = clean_name(track.strip() or challenge.name)
    track = find_named(track, tracks) or track
    teams = list(challenge.teams.prefetch_related("memberships__user"))
    names = Counter(fold(team.name) for team in teams)
    if twins := [team.name for team in teams if names[fold(team.name)] > 1]:
        raise InputError("These teams have the same name. Rename one first: %(names)s.", names=", ".join(twins))
    entrants = {fold(each.name): each for each in event.entrants.prefetch_related("teams__memberships__user")}
    _refuse_two_teams(teams, entrants)
    matched = [
        Match(team, entrant, _members_of([team]), _members_of(list(entrant.teams.all())))
        for team in teams
        if (entrant := entrants.get(fold(team.name)))
    ]
    in_track = {each.pk for each in tracks.get(track, [])}
    entering = [
        entrant
        for name, entrant in entrants.items()
        if name not in names and any(team.challenge_id in in_track for team in entrant.teams.all())
    ]
    staff = _staff_who_gain(event, challenge)
    gaining = [
        *(each.user for each in staff),
        *(user for match in matched for user in {*match.members} ^ {*match.entrant_members}),
        *(user for entrant in entering for user in _members_of(list(entrant.teams.all()))),
    ]
    new = [team for team in teams if fold(team.name) not in entrants]
    return Plan(track, matched, new, entering, staff, _links_of_strangers(event, challenge, gaining))


def _members_of(teams: list[Team]) -> list[User]:
    return sorted({each.user for team in teams for each in team.memberships.all()}, key=lambda user: user.pk)


def _refuse_two_teams(teams: list[Team], entrants: dict[str, Entrant]) -> None:
    entrant_of = {user: entrant for entrant in entrants.values() for user in _members_of(list(entrant.teams.all()))}
    for team in teams:
        for user in _members_of([team]):
            if (other := entrant_of.get(user)) and fold(other.name) != fold(team.name):
                raise InputError(
                    "%(name)s is in %(team)s here and in %(other)s in the event. Give those teams one name, or remove "
                    "the member from one.",
                    name=str(user),
                    team=team.name,
                    other=other.name,
                )


def _memberships(event: Event, challenge: Challenge) -> QuerySet[Membership]:
    return Membership.objects.filter(challenge__in=[challenge, *event.challenges.all()]).order_by("pk")


def _staff_who_gain(event: Event, challenge: Challenge) -> list[Membership]:
    held: dict[tuple[int, str], list[Membership]] = {}
    for membership in _memberships(event, challenge).filter(role__in=STAFF).select_related("user"):
        held.setdefault((membership.user_id, membership.role), []).append(membership)
    everywhere = event.challenges.count() + 1
    return [memberships[0] for memberships in held.values() if len(memberships) < everywhere]


def _links_of_strangers(event: Event, challenge: Challenge, gaining: list[User]) -> list[SignInLink]:
    """Links made by someone who organizes neither side, such as a former organizer, who may have kept them.

    A link opens the whole event once it is joined. That includes the account's roles on the other side.
    """
    held = _memberships(event, challenge)
    on_both_sides = held.filter(challenge__event=event, user__in=challenge.memberships.values("user")).values("user")
    users = User.objects.filter(pk__in=[user.pk for user in gaining]) | User.objects.filter(pk__in=on_both_sides)
    links = SignInLink.objects.filter(user__in=users, revoked_at=None, issued_by__is_superuser=False)
    return list(links.exclude(issued_by__in=held.filter(role=Role.ORGANIZER).values("user")).select_related("user"))


@transaction.atomic
def join_event(
    event: Event, challenge: Challenge, track: str = "", by: User | None = None, *, shown: str | None = None
) -> Plan:
    """Leaves the challenge's address, teams and scores as they are. `shown` is the digest of the plan that was seen."""
    lock(event)
    plan = plan_joining(event, lock(challenge), track, by)
    if shown not in (None, plan.digest):
        raise InputError("Teams or members changed after the preview, so nothing was done. Look at it again.")
    challenge.event, challenge.track = event, plan.track
    challenge.save(update_fields=["event", "track"])
    for match in plan.matched:
        Team.objects.filter(pk=match.team.pk).update(entrant=match.entrant)
    for team in plan.new:
        Team.objects.filter(pk=team.pk).update(entrant=event.entrants.create(name=team.name))
    for entrant in plan.entering:
        add_team(challenge, entrant.name, actor=by)
    members = Membership.objects.filter(team__entrant__in=[match.entrant for match in plan.matched])
    for membership in [*plan.staff, *members]:
        spread(membership)
    for link in plan.ending:
        revoke(link.user, link.user.links.filter(pk=link.pk))
    message = Message(
        "Put %(challenge)s into the event %(event)s. Teams matched: %(matched)s. Organizers and auditors who gained "
        "a role: %(staff)s. Links ended: %(ended)s.",
        challenge=challenge.name,
        event=event.name,
        matched=", ".join(match.team.name for match in plan.matched) or "–",
        staff=", ".join(str(each.user) for each in plan.staff) or "–",
        ended=", ".join(str(link.user) for link in plan.ending) or "–",
    )
    log_event(event, by, "event.joined", message)
    return plan
