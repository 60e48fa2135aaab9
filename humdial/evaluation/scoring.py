"""Takes one system's outputs down the road of every challenge: import, run, snapshot."""

import secrets
from collections import Counter
from collections.abc import Callable, Iterator

from challenge.common.files import replacing
from challenge.common.packages import Package
from challenge.common.problems import InputError, Message, Problem
from challenge.domain.challenges import create_challenge
from challenge.domain.imports import Source, queue_submission, queue_testset, testset_report
from challenge.domain.teams import add_team
from challenge.jobs.progress import run_failures
from challenge.jobs.runs import cancel_run, start_run, warnings_before_run
from challenge.models import Challenge, Job, Run, Submission, Team
from challenge.readers.drive_record import DriveRecord, find_drive_problems, read_drive_record
from challenge.readers.intake import ItemId
from driving.run.sampling import in_sampling_order
from humdial.evaluation.report import render_report
from humdial.library.evaluation_request import Request
from humdial.terminal import run_here
from judging.domain.judges import default_judge
from scoring.aggregators.snapshot import item_id
from scoring.domain.differences.teams import read_setup
from scoring.domain.evidence import gather_snapshot
from scoring.domain.scorecards import Sample, Scorecard

FAILURES_SHOWN = 5


def score_system(request: Request, work_on: Callable[[Run], None], warn: Callable[[list[Problem]], None]) -> Scorecard:
    """`work_on` returns when the run has ended or stopped. `warn` gets the packages' warnings before that slow part."""
    challenge = create_challenge(secrets.token_hex(8), request.protocol_source, simulated=request.simulated)
    team = add_team(challenge, request.name)
    problems = _import(team, request)
    with Package(request.outputs) as package:
        drive = read_drive_record(package)
    if drive:  # The import's words on a sample hold for a challenge, and the scorecard has its own.
        problems = [problem for problem in problems if problem not in find_drive_problems(drive)]
    sample = _narrow(team, request, drive)
    problems += [Problem("warning", message) for message in warnings_before_run(challenge)]
    warn(problems)
    problems = [*map(Problem.from_json, request.problems), *problems, *_run_stages(challenge, work_on, warn)]

    items = challenge.items.values_list("language", "task", "key", "digest")
    snapshot = gather_snapshot(challenge)
    digests = {item_id(*names): digest for *names, digest in items}
    scorecard = Scorecard(
        request.protocol_source,
        snapshot,
        {item.id: digests[item.id] for item in snapshot.items},
        read_setup(team),
        sample,
        has_judge=default_judge() is not None,
        problems=problems,
        given_up=len({item for failure in drive.failures for item in failure.items}) if drive else 0,
    )
    if request.report:
        page = render_report(scorecard, team, request.worst)
        with replacing(request.report) as file:
            file.write(page.encode())
    return scorecard


def _import(team: Team, request: Request) -> list[Problem]:
    """Returns the warnings about both packages. Raises InputError if either is rejected."""
    testset = Source(request.testset, options=request.testset_options)
    job = run_here(lambda: queue_testset(team.challenge, testset), "Reading the test set")
    report = testset_report(job)
    report.raise_errors()
    team.challenge.refresh_from_db()

    source = Source(request.outputs, options={**request.options, "transcripts": request.transcripts, "sample": True})
    job = run_here(lambda: Job.objects.get(pk=queue_submission(team, source).job_id or 0), "Reading the outputs")
    submission = Submission.objects.get(job=job)
    if submission.state != Submission.State.ACCEPTED:
        raise InputError.of(submission.report.errors or job.report.problems)
    team.refresh_from_db()
    return [*report.warnings, *submission.report.warnings]


def _narrow(team: Team, request: Request, drive: DriveRecord | None) -> Sample | None:
    """Leaves only the items of the sample, be it asked for here or all that was driven."""
    scored = team.challenge.items.filter(left_out__isnull=True)
    answered = scored.filter(responses__team=team)
    for task in request.tasks:
        if not answered.filter(task=task).exists():
            known = ", ".join(sorted(set(answered.values_list("task", flat=True))))
            raise InputError("There is no task “%(task)s”. Choose among: %(known)s.", task=task, known=known)
    rows = answered.filter(task__in=request.tasks) if request.tasks else answered
    keys = {ItemId(*names): key for *names, key in rows.values_list("language", "task", "key", "pk")}
    kept = [keys[item] for item in in_sampling_order(keys, request.seed)[: request.sample]]
    if len(kept) == (total := scored.count()):
        return None
    team.responses.exclude(item__in=kept).delete()
    scored.exclude(pk__in=kept).delete()
    driven = drive.sample if drive else None
    return Sample(len(kept), total, driven.seed if driven and len(driven.items) == len(kept) else request.seed)


def _run_stages(
    challenge: Challenge, work_on: Callable[[Run], None], warn: Callable[[list[Problem]], None]
) -> Iterator[Problem]:
    """A stage that stops, as for want of a transcriber, leaves the later ones to do what they can without it."""
    run = first = start_run(challenge)
    while run.stages:
        work_on(run)
        run.refresh_from_db()
        # With no judge, the notes only say how to set one up in the browser.
        notes = [Problem("warning", Message.from_json(note)) for note in run.notes] if default_judge() else []
        warn(notes)
        yield from notes
        if run.error:
            yield Problem("error", Message.from_json(run.error))
        if run == first:  # After a stop, replies fail for want of the stopped stage, which has been reported.
            yield from _failures(run)
        cancel_run(run)
        if not (run.error and (later := run.stages[max(run.planned, 1) :])):
            return
        run = start_run(challenge, stages=later)


def _failures(run: Run) -> Iterator[Problem]:
    for cause, count in Counter(failure.message for failure in run_failures(run)).most_common(FAILURES_SHOWN):
        yield Problem("error", Message("%(cause)s (Replies: %(count)s)", cause=cause, count=count))
