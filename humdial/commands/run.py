import time

import click

from challenge.jobs.runs import pause_run, run_progress, start_run, warnings_before_run
from challenge.models import Challenge, Job, Run
from challenge.problems import InputError, Message
from humdial.terminal import challenge_argument, progress_bar, warn
from humdial.worker.process import child_worker

POLL_SECONDS = 0.3
FAILURES_SHOWN = 5


@click.command()
@challenge_argument
def command(challenge: Challenge) -> None:
    """Judge and measure what is outstanding.

    Needs no running server. After Ctrl-C or a crash, run it again to go on. Exits with 1 if a job failed.
    """
    if not challenge.teams.exclude(submission=None).exists():
        raise InputError("There is nothing to score yet. Import a submission first.")
    for warning in warnings_before_run(challenge):
        warn(warning)
    run = start_run(challenge)
    with child_worker():
        try:
            _follow(run)
        except KeyboardInterrupt:
            pause_run(run)
            raise
    _summarise(run)


def _follow(run: Run) -> None:
    for position, stage in enumerate(run_progress(run)):
        with progress_bar(str(stage.title)) as show:
            while run.state == Run.State.RUNNING and run.planned <= position + 1:
                time.sleep(POLL_SECONDS)
                run.refresh_from_db()
                progress = run_progress(run)[position]
                show(progress.ended, progress.total)


def _summarise(run: Run) -> None:
    for stage in run_progress(run):
        if stage.total:
            click.echo(f"{stage.title}: {stage.done} of {stage.total} done. {stage.summary or ''}".rstrip())
    for note in run.notes:
        warn(Message.from_json(note))
    if run.error:
        raise click.ClickException(str(Message.from_json(run.error)))
    if run.state in (Run.State.PAUSED, Run.State.CANCELLED):
        raise click.ClickException(f"The run was {run.state} from elsewhere.")
    failed = run.jobs.filter(state=Job.State.FAILED)
    for cause in list(dict.fromkeys(str(job.report.problems[0]) for job in failed))[:FAILURES_SHOWN]:
        warn(cause)
    if failed:
        raise click.ClickException(f"{len(failed)} jobs failed, and their items are unscored. Run again to retry them.")
    click.echo("The run has finished.")
