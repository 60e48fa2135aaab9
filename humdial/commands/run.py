import time
from collections import Counter
from datetime import datetime

import click
from django.utils import timezone

from challenge.common.problems import InputError, Message
from challenge.jobs.progress import run_failures, run_waits
from challenge.jobs.runs import pause_run, run_progress, start_run, warnings_before_run
from challenge.models import Challenge, Run
from humdial.progress import progress_bar
from humdial.terminal import challenge_argument, warn
from humdial.worker.process import child_worker

POLL_SECONDS = 0.3
FAILURES_SHOWN = 5
SHORTEST_WAIT_SHOWN = 3  # seconds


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
    quiet_until = timezone.now()
    for position, stage in enumerate(run_progress(run)):
        with progress_bar(str(stage.title)) as show:
            while run.state == Run.State.RUNNING and run.planned <= position + 1:
                time.sleep(POLL_SECONDS)
                run.refresh_from_db()
                progress = run_progress(run)[position]
                show(progress.ended, progress.total)
                quiet_until = _tell_of_wait(run, quiet_until)


def _tell_of_wait(run: Run, quiet_until: datetime) -> datetime:
    """Prints why the run is waiting, once for each wait. Returns when that wait ends."""
    for wait in run_waits(run) if timezone.now() >= quiet_until else ():
        if wait.seconds >= SHORTEST_WAIT_SHOWN:
            warn(f"Waiting {wait.seconds} s, until {timezone.localtime(wait.until):%H:%M:%S %Z}. {wait.message}")
            return wait.until
    return quiet_until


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
    failures = run_failures(run)
    for cause, count in Counter(failure.message for failure in failures).most_common(FAILURES_SHOWN):
        warn(f"{cause} (Replies: {count})")
    if failures:
        raise click.ClickException(f"Failures that left a reply unscored: {len(failures)}. Run again to retry them.")
    click.echo("The run has finished.")
