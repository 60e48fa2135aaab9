"""What the subcommands share. Results go to standard output; progress and warnings to standard error."""

import json
import threading
import time
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from django.db import connection, transaction
from django.utils import timezone

from challenge.common.problems import Message, Problem
from challenge.domain.challenges import find_challenge
from challenge.jobs.execution import execute, fail_job
from challenge.jobs.leases import claim
from challenge.jobs.progress import run_waits
from challenge.jobs.runs import run_progress
from challenge.models import Job, Run
from challenge.protocol import Protocol, find_protocol_warnings, load_protocol
from humdial.domain.database import open_database
from humdial.progress import progress_bar

if TYPE_CHECKING:
    from scoring.domain.amendments import Amendment

POLL_SECONDS = 0.3
COUNTING_SHARE = 0.05  # Counting a run's jobs takes longer the more there are, and may take this share of the time.
SHORTEST_WAIT_SHOWN = 3  # seconds
EXISTING_PATH = click.Path(exists=True, path_type=Path)
EXISTING_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
NEW_FILE = click.Path(dir_okay=False, writable=True, path_type=Path)


def _open_challenge(context: click.Context, parameter: click.Parameter, name: str) -> Any:
    open_database()
    challenge = find_challenge(name)
    print_problems(find_protocol_warnings(challenge.protocol, "protocol"))
    return challenge


def load_and_warn(name: str) -> Protocol:
    """Loads a built-in protocol or a TOML file, and prints its warnings."""
    protocol = load_protocol(name)
    print_problems(find_protocol_warnings(protocol, name))
    return protocol


def parse_pairs(context: click.Context, parameter: click.Parameter, pairs: Sequence[str]) -> dict[str, str]:
    if not all("=" in pair for pair in pairs):
        raise click.BadParameter("write it as KEY=VALUE")
    return dict(pair.split("=", 1) for pair in pairs)


challenge_argument = click.argument("challenge", metavar="NAME", callback=_open_challenge)
protocol_option = click.option(
    "--protocol",
    required=True,
    metavar="P",
    callback=lambda context, parameter, name: load_and_warn(name),
    help="A built-in protocol, such as humdial-track1, or a TOML file.",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
reader_options = click.option(
    "--option", "options", multiple=True, metavar="KEY=VALUE", callback=parse_pairs, help="A setting for the reader."
)


def print_json(value: Any) -> None:
    click.echo(json.dumps(value, ensure_ascii=False, indent=2, allow_nan=False))


def print_table(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    lines = [["–" if cell is None else _printable(str(cell)) for cell in row] for row in [header, *rows]]
    widths = [max(map(_width, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        cells = (cell + " " * (width - _width(cell)) for cell, width in zip(line, widths, strict=True))
        click.echo("  ".join(cells).rstrip())


def _width(text: str) -> int:
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in text)


def _printable(text: str) -> str:
    """Replaces control characters, so that users' text cannot send commands to the terminal."""
    return "".join(" " if unicodedata.category(character) == "Cc" else character for character in text)


def warn(text: object) -> None:
    click.echo(f"{click.style('warning', fg='yellow')}: {_printable(str(text))}", err=True)


def print_problems(problems: Iterable[Problem]) -> None:
    for problem in problems:
        label = click.style(problem.severity, fg="red" if problem.severity == "error" else "yellow")
        click.echo(f"{label}: {_printable(str(problem))}", err=True)


def print_amendment(amendment: "Amendment") -> None:
    """Prints what a change of the protocol does to the scores."""
    for effect in amendment.effects:
        warn(effect)
    if amendment.effects:
        print_team_effects(amendment)


def print_team_effects(amendment: "Amendment") -> None:
    if teams := amendment.teams:
        rows = [(each.team, each.before.shown, each.after.shown, each.before.rank, each.after.rank) for each in teams]
        print_table(["team", "final before", "final after", "rank before", "rank after"], rows)


def run_here(queue_job: Callable[[], Job], title: str) -> Job:
    """Queues a job and runs it in this process, because a worker may not be able to read the user's files."""
    with transaction.atomic():
        job = queue_job()
        claim(job)
    finished = threading.Event()
    watcher = threading.Thread(target=_show_progress, args=[job.pk, title, finished], daemon=True)
    watcher.start()
    try:
        execute(job)
        job.refresh_from_db()
        if claim(job):  # The job was postponed, as for a full disk. It fails instead, so that the user is told.
            fail_job(job, job.report.problems)
    except KeyboardInterrupt:  # The job must fail, or a worker would finish what the user broke off.
        fail_job(job, [Problem("error", Message("The import was broken off."))])
        raise
    finally:
        finished.set()
        watcher.join()
    job.refresh_from_db()
    return job


def _show_progress(job_id: int, title: str, finished: threading.Event) -> None:
    with progress_bar(title) as show:
        while not finished.wait(0.5):
            show(*(Job.objects.filter(pk=job_id).values_list("done", "total").first() or (0, 0)))
    connection.close()


def follow_run(run: Run) -> None:
    """Shows the progress of each stage, until a worker has brought the run to its end or it has stopped."""
    quiet_until, next_count = timezone.now(), 0.0
    for position, stage in enumerate(run_progress(run)):
        with progress_bar(str(stage.title)) as show:
            while run.state == Run.State.RUNNING and run.planned <= position + 1:
                time.sleep(POLL_SECONDS)
                run.refresh_from_db()
                began = time.monotonic()
                if began >= next_count or run.planned > position + 1 or run.state != Run.State.RUNNING:
                    progress = run_progress(run)[position]
                    show(progress.ended, progress.total)
                    quiet_until = _tell_of_wait(run, quiet_until)
                    next_count = began + (time.monotonic() - began) / COUNTING_SHARE


def _tell_of_wait(run: Run, quiet_until: datetime) -> datetime:
    """Prints why the run is waiting, once for each wait. Returns when that wait ends."""
    for wait in run_waits(run) if timezone.now() >= quiet_until else ():
        if wait.seconds >= SHORTEST_WAIT_SHOWN:
            warn(f"Waiting {wait.seconds} s, until {timezone.localtime(wait.until):%H:%M:%S %Z}. {wait.message}")
            return wait.until
    return quiet_until
