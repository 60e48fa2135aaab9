"""The rules for a team that hands in its own package: attempts, lateness and the system description."""

from collections import Counter
from datetime import timedelta
from typing import IO

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from challenge.common import limits
from challenge.common.problems import InputError, Message
from challenge.domain.deadlines import describe_zone, is_past_deadline
from challenge.domain.dev_phases import dev_phase_of, is_dev_phase, start_of_day
from challenge.domain.imports import Source, queue_submission, submissions
from challenge.domain.imports.description import keep_description
from challenge.domain.requirements import clean_image_digest
from challenge.domain.team_inputs import refuse_held_back
from challenge.domain.teams import count_submission, refuse_departed, set_team_status
from challenge.domain.uploads import CONTENT_HASH, HandedIn, claim_upload, imports_of
from challenge.models import Challenge, Submission, Team, Upload, User
from challenge.models.log import log_action
from challenge.readers.description import is_pdf
from challenge.storage.consistency import lock

LAST_STEP_GRACE = timedelta(minutes=15)  # for a connection that is cut between the last byte and the hand-in


def attempts_left(team: Team) -> int:
    """A package that is being checked uses up an attempt. The team gets it back unless the package is accepted."""
    held = _holding_attempts().filter(team=team)
    if phase := dev_phase_of(team.challenge):
        return max(phase.daily_uploads - held.filter(created_at__gte=start_of_day(team.challenge)).count(), 0)
    return max(team.challenge.max_attempts - held.count(), 0)


def _holding_attempts() -> QuerySet[Submission]:
    return Submission.objects.filter(by_team=True, state__in=[Submission.State.WAITING, Submission.State.ACCEPTED])


def teams_still_competing(challenge: Challenge) -> int:
    """How many teams can still hand in a package of their own on time."""
    if is_past_deadline(challenge):
        return 0
    used = Counter(_holding_attempts().filter(team__challenge=challenge).values_list("team", flat=True))
    with_members = challenge.teams.exclude(status__in=Team.OUT).filter(memberships__isnull=False).distinct()
    if is_dev_phase(challenge):  # Tomorrow brings new attempts.
        return with_members.count()
    return sum(used[team.pk] < challenge.max_attempts for team in with_members)


def hand_in(
    team: Team,
    upload: Upload,
    actor: User,
    *,
    description: IO[bytes] | None = None,
    hardware: str = "",
    run_by: str = "",
    channel: str = "",
    image_digest: str = "",
) -> Submission:
    """Queues the package's import. Lateness goes by when the upload ended. Sending it twice gives one submission."""
    refuse_departed(team)
    refuse_held_back(team.challenge)  # The report of a package names the items that it lacks.
    image_digest = clean_image_digest(image_digest, required=team.challenge.requires_image_digest)
    late = is_past_deadline(team.challenge, max(upload.updated_at, timezone.now() - LAST_STEP_GRACE))
    document = store_description(description) if description else ""
    options = {"from_team": True, "channel": channel}
    try:
        with claim_upload(upload) as path:
            lock(team)
            if attempts_left(team):
                source = Source(path, upload.name, temporary=True, options=options)
                return queue_submission(
                    team,
                    source,
                    actor,
                    by_team=True,
                    late=late,
                    hardware=hardware,
                    run_by=run_by,
                    description=document,
                    image_digest=image_digest,
                )
            if first := _first_copy(team, upload, options):
                transaction.on_commit(lambda: path.unlink(missing_ok=True))
                return first
            raise _refusal(team, upload)
    except HandedIn as repeat:
        return repeated_submission(team, repeat)


def repeated_submission(team: Team, repeat: HandedIn) -> Submission:
    """For an upload that was handed in twice, the submission that the first request created."""
    if submission := team.submissions.filter(job=repeat.job(submissions.KIND)).first():
        return submission
    raise repeat


def _first_copy(team: Team, upload: Upload, options: dict[str, object]) -> Submission | None:
    """The last submission, if it was this same file. A sender who retries after a lost answer gets it back."""
    last = _holding_attempts().filter(team=team).select_related("job").first()
    if not (upload.fingerprint.startswith(CONTENT_HASH) and last and last.job):
        return None
    copies = team.challenge.uploads.filter(fingerprint=upload.fingerprint, user=upload.user)
    is_copy = last.job.payload["options"] == options and any(last.job in imports_of(copy) for copy in copies)
    return last if is_copy else None


def _refusal(team: Team, upload: Upload) -> InputError:
    if is_dev_phase(team.challenge):
        return InputError(
            "%(name)s was refused, and is not handed in. Your team has used all of today's uploads. The next day "
            "begins at midnight, %(zone)s.",
            name=upload.name,
            zone=describe_zone(team.challenge),
        )
    last = _holding_attempts().filter(team=team).select_related("submitted_by")[0]
    return InputError(
        "%(name)s was refused, and is not handed in. Your team has used all of its attempts: the last went to "
        "%(last)s, from %(sender)s.",
        name=upload.name,
        last=last.file_name,
        sender=str(last.submitted_by or team),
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
    return submission.state == Submission.State.ACCEPTED and not frozen and not submission.team.is_out


def attach_description(submission: Submission, file: IO[bytes], actor: User | None, *, by_team: bool) -> None:
    """Costs no attempt. Sending the same file again changes nothing, and is never refused."""
    document = store_description(file)
    with transaction.atomic():
        submission.refresh_from_db(from_queryset=Submission.objects.select_for_update(no_key=True))
        if submission.description == document:
            return
        if submission.state != Submission.State.ACCEPTED:
            raise InputError("A description can be attached only once its package has been accepted.")
        if not may_attach_description(submission, by_team=by_team):
            raise InputError("The description of this submission can no longer be changed.")
        submission.description = document
        submission.save(update_fields=["description"])
        message = Message(
            "Attached a system description to version %(version)s of %(team)s.",
            version=submission.version,
            team=submission.team.name,
        )
        log_action(submission.team.challenge, actor, "submission.edited", message)


def accept_as_on_time(submission: Submission, actor: User | None, reason: str) -> None:
    """An organizer accepts a late submission, as after an extension or an outage. The submission then counts."""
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
