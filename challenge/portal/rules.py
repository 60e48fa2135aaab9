"""What holds when a team hands in its own package: attempts, lateness and the system description."""

from typing import IO

from django.db import transaction

from challenge import limits
from challenge.imports import Source, queue_submission
from challenge.imports.description import is_pdf, keep_description
from challenge.log import log_action
from challenge.models import Submission, Team, Upload, User
from challenge.portal.deadlines import is_past_deadline
from challenge.problems import InputError, Message
from challenge.teams import count_submission, set_team_status
from challenge.uploads.receiving import claim_upload


def attempts_left(team: Team) -> int:
    """A package that is still being checked holds an attempt, which comes back unless it is accepted."""
    used = team.submissions.filter(
        by_team=True, state__in=[Submission.State.WAITING, Submission.State.ACCEPTED]
    ).count()
    return max(team.challenge.max_attempts - used, 0)


def hand_in(
    team: Team,
    upload: Upload,
    actor: User,
    *,
    description: IO[bytes] | None = None,
    hardware: str = "",
    run_by: str = "",
) -> Submission:
    """It is late if this moment is, however long its check then waits."""
    late = is_past_deadline(team.challenge)
    document = store_description(description) if description else ""
    with claim_upload(upload) as path:
        Team.objects.select_for_update().get(pk=team.pk)
        if not attempts_left(team):
            raise InputError("Your team has used all of its attempts. Only an organizer can allow more.")
        source = Source(path, upload.name, temporary=True, options={"from_team": True})
        return queue_submission(
            team, source, actor, by_team=True, late=late, hardware=hardware, run_by=run_by, description=document
        )


def store_description(file: IO[bytes]) -> str:
    content = file.read(limits.DOCUMENT_BYTES + 1)
    if len(content) > limits.DOCUMENT_BYTES:
        raise InputError("A system description may be at most %(limit)s MB.", limit=limits.DOCUMENT_BYTES // limits.MB)
    if not is_pdf(content):
        raise InputError("The system description must be a PDF.")
    return keep_description(content)


def may_attach_description(submission: Submission, *, by_team: bool) -> bool:
    """After the deadline a team can still supply a missing description, but not swap one."""
    frozen = by_team and bool(submission.description) and is_past_deadline(submission.team.challenge)
    return submission.state == Submission.State.ACCEPTED and not frozen


def attach_description(submission: Submission, file: IO[bytes], actor: User | None, *, by_team: bool) -> None:
    """Costs no attempt."""
    if not may_attach_description(submission, by_team=by_team):
        raise InputError("The description of this submission can no longer be changed.")
    submission.description = store_description(file)
    with transaction.atomic():
        submission.save(update_fields=["description"])
        message = Message(
            "Attached a system description to version %(version)s of %(team)s.",
            version=submission.version,
            team=submission.team.name,
        )
        log_action(submission.team.challenge, actor, "submission.edited", message)


def accept_as_on_time(submission: Submission, actor: User | None, reason: str) -> None:
    """An organizer's pardon, as after an extension or an outage. The submission then counts."""
    if not reason.strip():
        raise InputError("Give a reason: it goes into the audit log.")
    if not submission.late:
        return
    team = submission.team
    with transaction.atomic():
        submission.late = False
        submission.save(update_fields=["late"])
        message = Message(
            "Accepted version %(version)s of %(team)s as on time.", version=submission.version, team=team.name
        )
        log_action(team.challenge, actor, "submission.pardoned", message, reason)
        count_submission(submission, actor)
        if team.status == Team.Status.LATE:
            set_team_status(team, Team.Status.RANKED, actor)
