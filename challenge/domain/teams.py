"""Teams, their status, and which of their submissions counts."""

from django.db import transaction
from django.utils import timezone, translation

from challenge.accounts.events import lock_event, spread
from challenge.common.names import clean_name, find_named, fold
from challenge.common.problems import InputError, Message
from challenge.domain.signals import responses_changed
from challenge.models import Challenge, Membership, Response, Submission, Team, User
from challenge.models.log import log_action
from challenge.storage.consistency import lock


def find_team(challenge: Challenge, name: str) -> Team | None:
    return find_named(name, challenge.teams.all())


def require_team(challenge: Challenge, name: str) -> Team:
    if team := find_team(challenge, name):
        return team
    known = ", ".join(challenge.teams.values_list("name", flat=True)) or "–"
    raise InputError("There is no team named “%(name)s”. There are: %(known)s.", name=name, known=known)


def add_team(challenge: Challenge, name: str, status: str = Team.Status.RANKED, actor: User | None = None) -> Team:
    """In an event, a name that it knows means that team, which brings its members along."""
    name = clean_name(name)
    with transaction.atomic():
        event = lock_event(challenge)
        if taken := next((team for team in challenge.teams.all() if fold(team.name) == fold(name)), None):
            raise InputError("A team named “%(name)s” exists already.", name=taken.name)
        _check_status(challenge, status)
        entrant = (find_named(name, event.entrants.all()) or event.entrants.create(name=name)) if event else None
        name = entrant.name if entrant else name
        team = Team.objects.create(challenge=challenge, name=name, status=status, entrant=entrant)
        for membership in Membership.objects.filter(team__entrant=entrant) if entrant else []:
            spread(membership)
        log_action(challenge, actor, "team.added", Message("Added team %(team)s.", team=name))
    return team


def set_team_status(team: Team, status: str, actor: User | None = None, reason: str = "") -> None:
    if status == team.status:
        return
    with transaction.atomic():
        refuse_departed(lock(team))
        _check_status(team.challenge, status)
        team.status = status
        team.save(update_fields=["status"])
        message = Message("Set the status of %(team)s to “%(status)s”.", team=team.name, status=_status_title(status))
        log_action(team.challenge, actor, "team.status", message, reason)
        responses_changed.send(Challenge, challenge=team.challenge, team=team)


def refuse_departed(team: Team) -> None:
    if team.is_out:
        raise InputError("%(team)s is out of this challenge, until an organizer reinstates it.", team=team.name)


def _status_title(status: str) -> Message:
    with translation.override(None):
        return Message(str(Team.Status(status).label))


def _check_status(challenge: Challenge, status: str) -> None:
    if status not in Team.Status.values:
        raise InputError("“%(name)s” is not one of: %(known)s", name=status, known=", ".join(Team.Status.values))
    if status in Team.OUT:
        raise InputError("Disqualifying or withdrawing a team is a step of its own, which needs a reason.")
    if status == Team.Status.BASELINE and (baseline := challenge.teams.filter(status=status).first()):
        raise InputError("%(team)s is the baseline already, and there can be only one.", team=baseline.name)


def count_submission(submission: Submission, actor: User | None = None, reason: str = "") -> None:
    """An organizer chooses the submission that counts. Organizers' imports that began earlier are then dropped."""
    if submission.state != Submission.State.ACCEPTED:
        raise InputError("Only an accepted submission can count.")
    with transaction.atomic():
        make_current(submission, actor, reason)
        Team.objects.filter(pk=submission.team_id).update(chosen_at=timezone.now())


def make_current(submission: Submission, actor: User | None = None, reason: str = "") -> None:
    """Makes this the team's submission that counts, in one step. An earlier version comes back with its evidence."""
    team = submission.team
    with transaction.atomic():
        team.refresh_from_db(from_queryset=Team.objects.select_for_update(no_key=True))
        refuse_departed(team)
        displaced = team.submission
        Response.objects.filter(team=team, current=True).update(current=False)
        submission.responses.filter(item__withdrawn=False).update(current=True)
        team.submission = submission
        team.save(update_fields=["submission"])
        message = Message("Version %(version)s of %(team)s now counts.", version=submission.version, team=team.name)
        log_action(team.challenge, actor, "submission.counted", message, reason)
        if submission.late and team.status == Team.Status.RANKED:
            set_team_status(team, Team.Status.LATE, actor)
        # An organizer's import is never marked late, so it says nothing of whether the team was on time.
        met_deadline = submission.by_team and not submission.late
        if met_deadline and displaced and displaced.late and team.status == Team.Status.LATE:
            set_team_status(team, Team.Status.RANKED, actor)
        responses_changed.send(Challenge, challenge=team.challenge, team=team)
