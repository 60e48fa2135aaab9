from collections.abc import Sequence

from django.db import transaction
from django.db.models import Max

from challenge.imports.description import keep_description, read_description
from challenge.imports.sources import Source, discard_source, open_source
from challenge.intake import ItemId, ResponseData, read_submission
from challenge.jobs.queue import JobSpec, enqueue
from challenge.log import log_action
from challenge.models import Challenge, Job, Response, Submission, Team, User
from challenge.problems import InputError, Message
from challenge.teams import count_submission
from challenge.textfiles import digest_of

KIND = "import.submission"
_BATCH = 250  # short transactions, so that raters on SQLite hardly wait


def queue_submission(
    team: Team,
    source: Source,
    actor: User | None = None,
    *,
    by_team: bool = False,
    late: bool = False,
    hardware: str = "",
    run_by: str = "",
    description: str = "",
) -> Submission:
    """The submission's state and report tell the outcome, and its job the progress."""
    if not Challenge.objects.exclude(testset_digest="").filter(teams=team).exists():
        raise InputError("Import the test set first: submissions are checked against it.")
    with transaction.atomic():
        submission = Submission.objects.create(
            team=team,
            file_name=source.shown_name,
            submitted_by=actor,
            by_team=by_team,
            late=late,
            hardware=hardware,
            run_by=run_by,
            description=description,
        )
        spec = JobSpec(
            KIND, str(submission.pk), source.to_payload(), pool=f"team-{team.pk}", pool_limit=1, max_attempts=3
        )
        submission.job = enqueue(spec, team.challenge)
        submission.save(update_fields=["job"])
    return submission


def import_submission(job: Job) -> None:
    submission = Submission.objects.select_related("team__challenge", "submitted_by").get(pk=job.key)
    if submission.state == Submission.State.WAITING:
        _import(submission, job)
    discard_source(job)


def reject_submission(job: Job) -> None:
    waiting = Submission.objects.filter(pk=job.key, state=Submission.State.WAITING)
    waiting.update(state=Submission.State.REJECTED, problems=job.problems)
    discard_source(job)


def _import(submission: Submission, job: Job) -> None:
    challenge = submission.team.challenge
    items = {ItemId(item.language, item.task, item.key): item for item in challenge.items.all()}
    with open_source(job) as intake:
        responses = read_submission(challenge.protocol, intake, [item.to_data() for item in items.values()])
        description = read_description(intake)
    if intake.report.errors:
        raise InputError.of([*intake.report.errors, *intake.report.warnings])
    if description and not submission.description:
        submission.description = keep_description(description)
    submission.problems = intake.report.to_json()
    rows = [_row(submission.team, items[response.item].pk, response) for response in responses]
    submission.digest = digest_of([row.digest for row in rows])
    if not _settle_as_unchanged(submission):
        for start in range(0, len(rows), _BATCH):
            _stage(submission, rows[start : start + _BATCH])
        _accept(submission)


def _row(team: Team, item_id: int, response: ResponseData) -> Response:
    faults = sorted(fault.value for fault in response.faults)
    return Response(
        team=team,
        item_id=item_id,
        digest=response.digest,
        content=response.content,
        audio=response.audio,
        found_faults=faults,
        faults=faults,
    )


def _settle_as_unchanged(submission: Submission) -> bool:
    """The same replies make no new version, though a corrected description or run details are taken."""
    counted = Team.objects.get(pk=submission.team_id).submission
    if counted is None or counted.digest != submission.digest or (counted.late and not submission.late):
        return False
    given = {name: getattr(submission, name) for name in ("description", "hardware", "run_by")}
    with transaction.atomic():
        if not _is_waiting(submission):
            return True
        if submission.late == counted.late:
            Submission.objects.filter(pk=counted.pk).update(**{name: value for name, value in given.items() if value})
        submission.state = Submission.State.UNCHANGED
        submission.save()
    return True


def _stage(submission: Submission, rows: Sequence[Response]) -> None:
    """Stores responses that are not current yet. One that the team has given before keeps its row."""
    wanted = {(row.item_id, row.digest) for row in rows}
    with transaction.atomic():
        Response.objects.bulk_create(rows, ignore_conflicts=True)
        stored = Response.objects.filter(team=submission.team, item__in=[row.item_id for row in rows])
        found = stored.values_list("pk", "item", "digest")
        submission.responses.add(*(pk for pk, item, digest in found if (item, digest) in wanted))


def _accept(submission: Submission) -> None:
    with transaction.atomic():
        team = submission.team = Team.objects.select_for_update().get(pk=submission.team_id)
        if not _is_waiting(submission):
            return
        submission.state = Submission.State.ACCEPTED
        submission.version = (team.submissions.aggregate(last=Max("version"))["last"] or 0) + 1
        submission.save()
        message = Message("Imported version %(version)s of %(team)s.", version=submission.version, team=team.name)
        log_action(team.challenge, submission.submitted_by, "submission.imported", message)
        if team.submission is None or _precedence(submission) > _precedence(team.submission):
            count_submission(submission, submission.submitted_by)


def _is_waiting(submission: Submission) -> bool:
    """A worker that lost its lease may still be reading a package that another has settled."""
    return Submission.objects.select_for_update().get(pk=submission.pk).state == Submission.State.WAITING


def _precedence(submission: Submission) -> tuple[bool, int]:
    """The latest counts, but a late one never displaces one made on time."""
    return not submission.late, submission.pk
