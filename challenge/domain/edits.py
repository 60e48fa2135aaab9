"""Corrections to what is written about a challenge, a team or a submission. Each is logged."""

from collections.abc import Iterable
from typing import Any

from django.db import transaction

from challenge.accounts.events import keep_links, lock_event
from challenge.accounts.links import revoke
from challenge.common.names import clean_name, find_named
from challenge.common.problems import InputError, Message
from challenge.domain.challenges import refuse_taken_name
from challenge.domain.changes import Label, describe_changes, with_changes
from challenge.domain.signals import responses_changed
from challenge.domain.teams import find_team
from challenge.models import Challenge, Submission, Team, User
from challenge.models.log import log_action
from challenge.storage.consistency import lock

MAX_OTHER_NAMES = 50


def rename_challenge(challenge: Challenge, name: str, actor: User | None = None) -> None:
    """Changes the name but not the slug, so that links which people hold keep working."""
    name = clean_name(name)
    if name == challenge.name:
        return
    with transaction.atomic():
        refuse_taken_name(name, challenge)
        message = Message("Renamed the challenge from %(old)s to %(new)s.", old=challenge.name, new=name)
        challenge.name = name
        challenge.save(update_fields=["name"])
        log_action(challenge, actor, "challenge.renamed", message)


def edit_team(
    team: Team, name: str, other_names: Iterable[str], architecture_level: str, actor: User | None = None
) -> None:
    """A former name joins the other names, since replies may still say it. A new name holds over the whole event."""
    name = clean_name(name)
    with transaction.atomic():
        event = lock_event(team.challenge)
        entrant = event and event.entrants.filter(teams=team).first()
        if event and entrant and name != team.name:
            if find_named(name, event.entrants.exclude(pk=entrant.pk)):
                raise InputError("A team named “%(name)s” exists already.", name=name)
            event.entrants.filter(pk=entrant.pk).update(name=name)
            for other in entrant.teams.exclude(pk=team.pk):
                _edit_team(other, name, other.other_names, other.architecture_level, actor)
        _edit_team(team, name, other_names, architecture_level, actor)


def _edit_team(team: Team, name: str, other_names: Iterable[str], architecture_level: str, actor: User | None) -> None:
    others = [clean_name(other) for other in [*other_names, team.name] if other.strip()]
    others = [other for other in dict.fromkeys(others) if other != name]
    if len(others) > MAX_OTHER_NAMES:
        raise InputError("A team can have at most %(limit)s other names.", limit=MAX_OTHER_NAMES)
    if (name, others, architecture_level) == (team.name, team.other_names, team.architecture_level):
        return
    with transaction.atomic():
        lock(team.challenge)
        if find_team(team.challenge, name) not in (None, team):
            raise InputError("A team named “%(name)s” exists already.", name=name)
        old_name, old = team.name, _details_of(team)
        team.name, team.other_names, team.architecture_level = name, others, architecture_level
        heading = Message("Changed the details of team %(team)s.", team=name)
        if name != old_name:
            heading = Message("Renamed team %(old)s to %(new)s.", old=old_name, new=name)
        message = with_changes(heading, describe_changes(old, _details_of(team)))
        team.save(update_fields=["name", "other_names", "architecture_level"])
        log_action(team.challenge, actor, "team.edited", message)
        responses_changed.send(Challenge, challenge=team.challenge)


def _details_of(team: Team) -> dict[Label, Any]:
    return {Message("Other names"): team.other_names, Message("Architecture level"): team.architecture_level}


def remove_team(team: Team, actor: User | None = None) -> None:
    """In an event, its members' links go on working in its other challenges. With its last, it leaves the event."""
    with transaction.atomic():
        event = lock_event(team.challenge)
        if team.submissions.exclude(state=Submission.State.REJECTED).exists() or team.responses.exists():
            raise InputError("A team that has submitted stays on record. Make it unranked instead.")
        log_action(team.challenge, actor, "team.removed", Message("Removed team %(team)s.", team=team.name))
        for membership in team.memberships.all():
            keep_links(membership)
            revoke(membership.user, membership.links.all())
        team.delete()
        if event:
            event.entrants.filter(teams=None).delete()


def shortlist_teams(challenge: Challenge, chosen: Iterable[int], actor: User | None = None, reason: str = "") -> None:
    """The teams with these ids go on to human rating. Baseline, late and unranked ones stay as they are."""
    chosen = set(chosen)
    with transaction.atomic():
        dropped = list(challenge.teams.filter(status=Team.Status.RANKED).exclude(pk__in=chosen))
        added = list(challenge.teams.filter(status=Team.Status.ELIMINATED, pk__in=chosen).select_related("submission"))
        for team in dropped:
            team.status = Team.Status.ELIMINATED
        for team in added:
            team.status = Team.Status.LATE if team.submission and team.submission.late else Team.Status.RANKED
        if dropped or added:
            # All at once, because every change of a status makes the studies work out their clips again.
            Team.objects.bulk_update([*dropped, *added], ["status"])
            message = Message(
                "Changed the shortlist. Added: %(added)s. Left off: %(dropped)s.",
                added=", ".join(map(str, added)) or "–",
                dropped=", ".join(map(str, dropped)) or "–",
            )
            log_action(challenge, actor, "team.shortlist", message, reason)
            responses_changed.send(Challenge, challenge=challenge)


def record_provenance(submission: Submission, hardware: str, run_by: str, actor: User | None = None) -> None:
    """Where and by whom a system was run, which bears on its latencies."""
    if (hardware, run_by) == (submission.hardware, submission.run_by):
        return
    with transaction.atomic():
        labels: list[Label] = [Message("Where it was run"), Message("Who ran it")]
        old = dict(zip(labels, [submission.hardware, submission.run_by], strict=True))
        changes = describe_changes(old, dict(zip(labels, [hardware, run_by], strict=True)))
        submission.hardware, submission.run_by = hardware, run_by
        submission.save(update_fields=["hardware", "run_by"])
        message = Message(
            "Recorded that the system of %(team)s was run on “%(hardware)s” by “%(run_by)s”.",
            team=submission.team.name,
            hardware=hardware,
            run_by=run_by,
        )
        log_action(submission.team.challenge, actor, "submission.edited", with_changes(message, changes))
        responses_changed.send(Challenge, challenge=submission.team.challenge)
