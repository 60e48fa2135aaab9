"""The installation in which evaluations take place. Between them it holds nothing but the verdicts that were paid for.

Only `__main__` may use this module: in any other home it would delete real evidence.
"""

import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from django.conf import settings
from django.db import transaction
from filelock import FileLock, Timeout

from challenge.common.problems import Message, Problem
from challenge.models import Challenge, Item, Job, Response, Run
from humdial.domain.database import open_database
from humdial.evaluation.scoring import score_system
from humdial.library.evaluation_request import Request
from humdial.terminal import follow_run
from humdial.worker.process import child_worker
from judging.models import Measurement, SpeechAnalysis, Verdict
from scoring.domain.scorecards import Scorecard

Warn = Callable[[list[Problem]], None]


def evaluate_on_workbench(request: Request, warn: Warn) -> Scorecard:
    with _alone(warn):
        open_database()
        _clear()  # An evaluation that was killed has left its jobs, which the next worker would run.
        try:
            return score_system(request, _work_on, warn)
        finally:
            _clear()


@contextmanager
def _alone(warn: Warn) -> Iterator[None]:
    """Evaluations take turns. Otherwise one's worker would ask its own judge about the other's replies."""
    settings.HUMDIAL_HOME.mkdir(parents=True, exist_ok=True, mode=0o700)
    lock = FileLock(settings.HUMDIAL_HOME / "evaluation.lock")
    try:
        lock.acquire(timeout=0)
    except Timeout:
        warn([Problem("warning", Message("Waiting for another evaluation that uses the same cache."))])
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


def _work_on(run: Run) -> None:
    with child_worker():
        follow_run(run)


def _clear() -> None:
    """Speech spans and transcripts stay in the folder that `humdial measure` uses too."""
    with transaction.atomic():
        Verdict.objects.exclude(status=Verdict.Status.SCORED, cached=False).delete()
        for model in (Job, Run, Measurement, SpeechAnalysis):
            model.objects.all().delete()
        Response.objects.filter(verdicts=None).delete()
        Item.objects.filter(responses=None).delete()
        Challenge.objects.filter(items=None).delete()
    shutil.rmtree(settings.MEDIA_ROOT, ignore_errors=True)
