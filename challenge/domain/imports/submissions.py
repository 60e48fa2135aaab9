"""Importing a team's package, and settling whether it is a new version and whether it counts."""

from collections.abc import Sequence

from django.db import transaction
from django.db.models import Max
from django.urls import reverse

from challenge.common.problems import InputError, Message, Problem
from challenge.common.text import digest_of
from challenge.domain.changes import Label, describe_changes, with_changes
from challenge.domain.dev_phases import score_upload
from challenge.domain.imports.description import keep_description
from challenge.domain.imports.digests import digest_all_turns
from challenge.domain.imports.drives import keep_takes, pass_drive, read_drive
from challenge.domain.imports.sources import Source, discard_source, open_source
from challenge.domain.imports.twins import Twins
from challenge.domain.item_names import name_for_teams
from challenge.domain.requirements import check_description
from challenge.domain.teams import make_current, refuse_departed
from challenge.domain.unused_files import prune_after
from challenge.jobs.queue import JobSpec, enqueue
from challenge.models import Challenge, Job, Response, Submission, Take, Team, User
from challenge.models.log import log_action
from challenge.readers.description import read_description
from challenge.readers.drive_summary import Origin
from challenge.readers.intake import ItemId, ResponseData, read_submission, reader_for
from challenge.storage.consistency import lock

KIND = "import.submission"
_BATCH = 250  # short transactions, so that raters on SQLite hardly wait
_DETAILS = {
    "description": Message("System description"),
    "image_digest": Message("Image digest"),
    "hardware": Message("Where it was run"),
    "run_by": Message("Who ran it"),
}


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
    image_digest: str = "",
    driven_here: bool = False,
) -> Submission:
    """Queues a package's import. The submission's job shows the progress, and its state and report the outcome."""
    refuse_departed(team)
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
            image_digest=image_digest,
        )
        payload = {**source.to_payload(), "driven_here": driven_here}
        spec = JobSpec(KIND, str(submission.pk), payload, pool=f"team-{team.pk}", pool_limit=1, max_attempts=3)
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
    prune_after(job)


def _import(submission: Submission, job: Job) -> None:
    challenge = submission.team.challenge
    items = {ItemId(item.language, item.task, item.key): item for item in challenge.items.all()}
    testset = [item.to_data_as_read() for item in items.values()]
    with open_source(job) as intake:
        responses = read_submission(challenge.protocol, intake, testset)
        description = read_description(intake)
        if intake.report.errors:
            raise InputError.of([*intake.report.errors, *intake.report.warnings])
        submission.all_turns_digest = digest_all_turns(reader_for(challenge.protocol), intake, testset)
        origin: Origin = "team" if submission.by_team else "server" if job.payload.get("driven_here") else "organizer"
        submission.drive, takes = read_drive(intake, items, origin)
    if description and not submission.description:
        submission.description = keep_description(description)
    check_description(submission)
    submission.problems = intake.report.to_json()
    if withdrawn := sorted(name_for_teams(item) for item in items.values() if item.withdrawn):
        message = Message(
            "These items are withdrawn, so nothing about them costs anything while they are: %(items)s.",
            items=", ".join(withdrawn),
        )
        _warn(submission, message)
    rows = [_row(submission.team, items[response.item].pk, response) for response in responses]
    submission.digest = digest_of([row.digest for row in rows])
    with transaction.atomic():
        if not _take_turn(submission) or _settle_as_unchanged(submission, takes):
            return
    staged = [key for start in range(0, len(rows), _BATCH) for key in _stage(rows[start : start + _BATCH])]
    with transaction.atomic():
        if _take_turn(submission) and not _settle_as_unchanged(submission, takes):
            # Only now, as an earlier try that died may have read other files from the same folder.
            submission.responses.set(staged)
            keep_takes(submission, takes)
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


def _take_turn(submission: Submission) -> bool:
    """Locks the team. Returns False if another worker has settled the submission already."""
    team = submission.team = lock(submission.team)
    if lock(submission).state != Submission.State.WAITING:
        return False
    refuse_departed(team)
    # A team's own package is kept whatever came later, since the server has the only copy.
    was_chosen_since = team.chosen_at is not None and team.chosen_at > submission.created_at
    if not submission.by_team and (was_chosen_since or _is_overtaken(submission)):
        raise InputError(
            "Another version of %(team)s was imported or chosen after this import began, so this one was dropped. "
            "Import it again if it should count.",
            team=team.name,
        )
    return True


def _is_overtaken(submission: Submission) -> bool:
    """Whether a later package was settled first. An unchanged one counts only if the same side sent both.

    The two sides are the team and the organizers.
    """
    later = submission.team.submissions.filter(pk__gt=submission.pk, late__in={False, submission.late})
    confirmed = later.filter(state=Submission.State.UNCHANGED, by_team=submission.by_team)
    return (later.filter(state=Submission.State.ACCEPTED) | confirmed).exists()


def _settle_as_unchanged(submission: Submission, takes: list[Take]) -> bool:
    """Marks a package with the same replies as unchanged, which costs no attempt. Returns whether it did."""
    team = submission.team
    candidates = [team.submission]
    if submission.late:  # A late package may not count, and yet sending it twice must not cost twice.
        candidates.append(team.submissions.filter(state=Submission.State.ACCEPTED).first())
    earlier = next((each for each in candidates if each and _repeats(submission, each)), None)
    if earlier is None:
        return False
    if not _is_overtaken(submission):
        _pass_details(submission, earlier)
        pass_drive(submission, earlier, takes)
    submission.state = Submission.State.UNCHANGED
    submission.save()
    return True


def _repeats(submission: Submission, earlier: Submission) -> bool:
    """Whether the package repeats the earlier one. All turns are compared, so as not to reveal the scored one."""
    if earlier.digest != submission.digest or (earlier.late and not submission.late):
        return False
    if not earlier.all_turns_digest and not submission.by_team:  # Version 0.1.0 stored none.
        return True
    return earlier.all_turns_digest == submission.all_turns_digest


def _pass_details(submission: Submission, earlier: Submission) -> None:
    """Copies a new description and run details to the earlier version. A late package only fills in gaps."""
    before = _shown_details(earlier)
    for name, label in _DETAILS.items():
        given, stored = getattr(submission, name), getattr(earlier, name)
        if not given or given == stored:
            continue
        if stored and submission.late:
            _warn(submission, Message("%(what)s: not replaced, because the deadline has passed.", what=label))
            continue
        if stored:
            _warn(submission, Message("%(what)s: replaced by what came with this package.", what=label))
        setattr(earlier, name, given)
    earlier.all_turns_digest = submission.all_turns_digest
    earlier.save(update_fields=[*_DETAILS, "all_turns_digest"])
    if changes := describe_changes(before, _shown_details(earlier)):
        team = submission.team
        heading = Message(
            "Changed the details of version %(version)s of %(team)s.", version=earlier.version, team=team.name
        )
        log_action(team.challenge, submission.submitted_by, "submission.edited", with_changes(heading, changes))


def _warn(submission: Submission, message: Message) -> None:
    submission.problems.insert(0, Problem("warning", message).to_json())


def _shown_details(submission: Submission) -> dict[Label, str]:
    return {label: str(getattr(submission, name)) for name, label in _DETAILS.items()}


def _stage(rows: Sequence[Response]) -> list[int]:
    """Stores responses that are not current yet, and gives their ids. One that was given before keeps its row."""
    wanted = {(row.item_id, row.digest) for row in rows}
    Response.objects.bulk_create(rows, ignore_conflicts=True)
    stored = Response.objects.filter(team=rows[0].team, item__in=[row.item_id for row in rows])
    return [key for key, item, digest in stored.values_list("pk", "item", "digest") if (item, digest) in wanted]


def _accept(submission: Submission) -> None:
    team, actor = submission.team, submission.submitted_by
    submission.state = Submission.State.ACCEPTED
    submission.version = (team.submissions.aggregate(last=Max("version"))["last"] or 0) + 1
    submission.save()
    # The whole site's routes would load every page and the API into a command, while it holds its lock.
    link = reverse("submission", "challenge.urls", args=[team.challenge.slug, submission.pk])
    message = Message("Imported version %(version)s of %(team)s.", version=submission.version, team=team.name)
    log_action(team.challenge, actor, "submission.imported", message, link=link)
    for warning in Twins(team.challenge).warnings(submission):
        log_action(team.challenge, actor, "submission.identical", warning.message, link=link)
    if _should_count(submission):
        make_current(submission, actor)
    score_upload(submission)


def _should_count(submission: Submission) -> bool:
    """The latest submission counts, but a late one never displaces one that was on time."""
    counted = submission.team.submission
    return counted is None or not (_is_overtaken(submission) or (submission.late and not counted.late))
