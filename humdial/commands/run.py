from collections import Counter

import click

from challenge.common.problems import InputError, Message
from challenge.jobs.progress import run_failures
from challenge.jobs.runs import pause_run, run_progress, start_run, warnings_before_run
from challenge.models import Challenge, Run
from humdial.terminal import challenge_argument, follow_run, warn
from humdial.worker.process import child_worker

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
            follow_run(run)
        except KeyboardInterrupt:
            pause_run(run)
            raise
    _summarise(run)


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
