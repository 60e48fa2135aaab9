"""An event's teams: which tracks each enters, and its name over all of them."""

from django.db import transaction
from django.db.models import QuerySet

from challenge.common.names import clean_name
from challenge.common.problems import InputError, Message
from challenge.domain.edits import edit_team, remove_team
from challenge.domain.events.settings import find_tracks, log_event, tracks_of
from challenge.domain.teams import add_team
from challenge.models import Entrant, Event, User
from challenge.storage.consistency import lock


def listed_entrants(event: Event) -> QuerySet[Entrant]:
    return event.entrants.prefetch_related("teams__challenge", "teams__memberships__user")


def tracks_entered(entrant: Entrant) -> list[str]:
    return list(dict.fromkeys(team.challenge.track for team in entrant.teams.all()))


def members_of(entrant: Entrant) -> list[User]:
    return list(dict.fromkeys(each.user for team in entrant.teams.all() for each in team.memberships.all()))


@transaction.atomic
def edit_entrant(
    entrant: Entrant,
    name: str | None = None,
    affiliation: str | None = None,
    tracks: list[str] | None = None,
    actor: User | None = None,
) -> None:
    """Entering a track adds the team to each of its challenges. It can leave a track until it has submitted there."""
    event = lock(entrant.event)
    entrant = Entrant.objects.get(pk=entrant.pk)
    known = tracks_of(event)
    entered = tracks_entered(entrant)
    wanted = entered if tracks is None else find_tracks(tracks, list(known))
    for challenge in (each for track in wanted if track not in entered for each in known[track]):
        add_team(challenge, entrant.name, actor=actor)
    for team in entrant.teams.exclude(challenge__track__in=wanted):
        try:
            remove_team(team, actor)
        except InputError:
            raise InputError(
                "%(team)s has submitted to %(track)s, so it stays in that track.",
                team=entrant.name,
                track=team.challenge.track,
            ) from None
    affiliation = entrant.affiliation if affiliation is None else affiliation.strip() and clean_name(affiliation)
    if affiliation != entrant.affiliation:
        Entrant.objects.filter(pk=entrant.pk).update(affiliation=affiliation)
        message = Message("Set the affiliation of %(team)s to “%(text)s”.", team=entrant.name, text=affiliation)
        log_event(event, actor, "team.edited", message)
    name = entrant.name if name is None else clean_name(name)
    if name != entrant.name and (other := entrant.teams.exclude(name=name).first()):
        edit_team(other, name, other.other_names, other.architecture_level, actor)
