"""Starting, pausing, resuming and cancelling drives. `drive_jobs.py` does the work."""

import secrets
from pathlib import Path

from django.db import transaction
from django.urls import reverse
from django.utils import timezone

from challenge.common.problems import InputError, Message
from challenge.domain.played_items import played_items
from challenge.domain.teams import add_team, find_team, refuse_departed, set_team_status
from challenge.jobs.queue import DRIVE_QUEUE, JobSpec, enqueue
from challenge.models import Challenge, Team, User
from challenge.models.log import log_action
from challenge.storage.audio import open_audio
from challenge.storage.consistency import lock
from driving.domain.systems import adapter_of, settings_of, user_players
from driving.models import Drive, LiveSystem
from driving.models.drives import drives_folder
from driving.run.drive import plan_drive
from driving.run.interactive import has_interactive_dialogues
from driving.run.plan import DriveOptions, Inputs, Progress
from driving.run.scripts import require_suited


def inputs_of(challenge: Challenge) -> Inputs:
    return Inputs(challenge.protocol, played_items(challenge), open_audio)


def options_of(system: LiveSystem, simulated_user: LiveSystem | None, *, with_keys: bool = True) -> DriveOptions:
    user = settings_of(simulated_user, with_keys=with_keys) if simulated_user else None
    return DriveOptions(concurrency=system.concurrency, simulated_user=user)


def estimate_drive(challenge: Challenge, system: LiveSystem, simulated_user: LiveSystem | None = None) -> Progress:
    """How much a drive would send. It raises an InputError if the system cannot take this challenge."""
    adapter = adapter_of(system, with_keys=False)
    require_suited(challenge.protocol, adapter)
    if not challenge.testset_digest:
        raise InputError("Import the test set first: it is what the system hears.")
    if has_interactive_dialogues(challenge.protocol):
        if system.is_command:
            raise InputError("A command cannot hold an interactive dialogue. Import its package instead.")
        if not (simulated_user := simulated_user or user_players().first()):
            raise InputError(
                "A model plays the user in this protocol. A site administrator must add a cascade for that."
            )
    return plan_drive(inputs_of(challenge), adapter, options_of(system, simulated_user, with_keys=False))


def team_to_drive(challenge: Challenge, name: str, *, baseline: bool, actor: User | None = None) -> Team:
    """The team of that name, which is added if there is none."""
    team = find_team(challenge, name) or add_team(challenge, name, actor=actor)
    if baseline:
        set_team_status(team, Team.Status.BASELINE, actor)
    return team


def start_drive(
    system: LiveSystem, team: Team, actor: User | None = None, simulated_user: LiveSystem | None = None
) -> Drive:
    """A request that is sent twice gets the drive that the first one started."""
    plan = estimate_drive(team.challenge, system, simulated_user)
    if has_interactive_dialogues(team.challenge.protocol) != bool(simulated_user):
        raise InputError("Choose a cascade to play the user if, and only if, the protocol has interactive dialogues.")
    with transaction.atomic():
        refuse_departed(lock(team))
        if unfinished := team.drives.filter(state__in=Drive.OPEN).first():
            if unfinished.system == system:
                return unfinished
            raise InputError("%(team)s has a drive that is not finished. Resume or cancel that first.", team=team.name)
        drive = Drive(team=team, system=lock(system), system_name=system.name, started_by=actor)
        drive.simulated_user = simulated_user
        drive.total, drive.seconds_to_send = plan.total, plan.seconds_to_send
        drive.save()
        _queue(drive)
        message = Message("Started to drive %(system)s as %(team)s.", system=system.name, team=team.name)
        _log(drive, actor, "drive.started", message)
    return drive


def pause_drive(drive: Drive, actor: User | None = None) -> None:
    with transaction.atomic():
        if _move(drive, [Drive.State.RUNNING], Drive.State.PAUSED):
            _log(drive, actor, "drive.paused", Message("Paused drive %(number)s.", number=drive.pk))


def resume_drive(drive: Drive, actor: User | None = None, *, give_up: bool = False) -> None:
    """With `give_up`, takes that fail once more become missing replies, and the rest is imported."""
    afresh: dict[str, object] = {"problems": [], "last_problem": None, "failed": 0, "gives_up": give_up}
    with transaction.atomic():
        if _move(drive, [Drive.State.PAUSED, Drive.State.STOPPED], Drive.State.RUNNING, **afresh):
            _queue(drive)
            message = Message("Resumed drive %(number)s.", number=drive.pk)
            if give_up:
                message = Message("Resumed drive %(number)s, to import it without takes that fail.", number=drive.pk)
            _log(drive, actor, "drive.resumed", message)


def cancel_drive(drive: Drive, actor: User | None = None) -> None:
    """Its recordings are deleted by a job, which waits until the driver has let go of them."""
    with transaction.atomic():
        if _move(drive, list(Drive.OPEN), Drive.State.CANCELLED, finished_at=timezone.now()):
            _queue(drive)
            _log(drive, actor, "drive.cancelled", Message("Cancelled drive %(number)s.", number=drive.pk))


def move_drive(drive: Drive, state: str, actor: User | None = None, *, give_up: bool = False) -> None:
    """Does what leads to the state that is asked for, if anything does."""
    match state:
        case Drive.State.RUNNING:
            resume_drive(drive, actor, give_up=give_up)
        case Drive.State.PAUSED:
            pause_drive(drive, actor)
        case Drive.State.CANCELLED:
            cancel_drive(drive, actor)


def unused_drive_folders() -> list[Path]:
    """Those of drives that have ended, or whose team was removed."""
    folders = list(drives_folder().glob("*"))  # first, as a folder is made only after its row
    used = {token.hex for token in Drive.objects.filter(state__in=Drive.OPEN).values_list("token", flat=True)}
    return sorted(folder for folder in folders if folder.name not in used)


def _move(drive: Drive, before: list[str], after: str, **fields: object) -> bool:
    """Once its package is being imported, a drive can only run to its end."""
    movable = Drive.objects.filter(pk=drive.pk, state__in=before, submission=None)
    moved = movable.update(state=after, seconds_left=None, **fields)
    drive.refresh_from_db()
    return bool(moved)


def _queue(drive: Drive) -> None:
    """Each start gets a job of its own. The pool holds it back until the one before has stopped."""
    assert drive.system
    spec = JobSpec("drive", secrets.token_hex(8), {"drive": drive.pk}, DRIVE_QUEUE, drive.system.pool, 1, 3)
    drive.job = enqueue(spec, drive.team.challenge)
    drive.save(update_fields=["job"])


def _log(drive: Drive, actor: User | None, action: str, message: Message) -> None:
    challenge = drive.team.challenge
    log_action(challenge, actor, action, message, link=reverse("drive", args=[challenge.slug, drive.pk]))
