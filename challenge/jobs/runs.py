"""A run takes a challenge through stages. Each stage plans its jobs when those of the one before have ended."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from django.db import transaction
from django.db.models import Count, Exists, OuterRef
from django.utils import timezone

from challenge.common import registry
from challenge.common.problems import InputError, Message
from challenge.jobs.queue import JobSpec, enqueue_many
from challenge.models import Challenge, Job, Run, User
from challenge.models.log import log_action
from challenge.storage.consistency import lock

ADVANCE = "run.advance"
OPEN_STATES = (Run.State.RUNNING, Run.State.PAUSED, Run.State.STOPPED)


@dataclass(frozen=True)
class Stage:
    title: Message
    order: int
    plan: Callable[[Run], Iterable[JobSpec]]  # what is still outstanding; may raise SkipStage or StopRun
    applies: Callable[[Challenge], bool] = lambda challenge: True
    by_default: bool = True  # False: only when a run names it
    warnings: Callable[[Challenge], list[Message]] = lambda challenge: []  # to be read before starting it
    summary: Callable[[Run], Message | None] = lambda run: None  # shown with its progress, such as tokens used


class SkipStage(Exception):
    """The stage cannot run, and the rest of the run can do without it. The message says how to enable it."""

    def __init__(self, message: Message) -> None:
        super().__init__(str(message))
        self.message = message


@dataclass(frozen=True)
class StageProgress:
    name: str
    title: Message
    planned: bool
    total: int
    done: int
    failed: int
    summary: Message | None

    @property
    def ended(self) -> int:
        return self.done + self.failed


def _stages_for(challenge: Challenge, wanted: Sequence[str] = ()) -> list[str]:
    names = list(wanted) or [name for name in registry.stages.names() if registry.stages[name].by_default]
    names = [name for name in names if registry.stages[name].applies(challenge)]
    return sorted(names, key=lambda name: registry.stages[name].order)


def default_stages(challenge: Challenge) -> list[str]:
    return _stages_for(challenge)


def warnings_before_run(challenge: Challenge) -> list[Message]:
    return [warning for name in _stages_for(challenge) for warning in registry.stages[name].warnings(challenge)]


def start_run(
    challenge: Challenge, actor: User | None = None, stages: Sequence[str] = (), options: dict[str, Any] | None = None
) -> Run:
    """Asking again for a run that is still open resumes it, and plans it anew to take in what has come since."""
    if unknown := [name for name in stages if name not in registry.stages]:
        raise InputError("There is no stage named “%(name)s”.", name=unknown[0])
    names = _stages_for(challenge, stages)
    with transaction.atomic():
        lock(challenge)
        for run in challenge.runs.filter(state__in=OPEN_STATES):
            if (run.stages, run.options) == (names, options or {}):
                # Waiting jobs may name a judge that has since been replaced; planning brings back those still needed.
                run.jobs.filter(state__in=[Job.State.PENDING, Job.State.FAILED]).delete()
                Run.objects.filter(pk=run.pk).update(planned=0, notes=[])
                resume_run(run, actor)
                return run
        run = Run.objects.create(challenge=challenge, stages=names, options=options or {}, started_by=actor)
        log_action(challenge, actor, "run.started", Message("Started run %(number)s.", number=run.pk))
    return run


def pause_run(run: Run, actor: User | None = None) -> None:
    with transaction.atomic():
        if _move(run, [Run.State.RUNNING], Run.State.PAUSED):
            log_action(run.challenge, actor, "run.paused", Message("Paused run %(number)s.", number=run.pk))


def resume_run(run: Run, actor: User | None = None) -> None:
    with transaction.atomic():
        if _move(run, [Run.State.PAUSED, Run.State.STOPPED], Run.State.RUNNING, error=None):
            log_action(run.challenge, actor, "run.resumed", Message("Resumed run %(number)s.", number=run.pk))


def cancel_run(run: Run, actor: User | None = None) -> None:
    with transaction.atomic():
        if _move(run, OPEN_STATES, Run.State.CANCELLED, finished_at=timezone.now()):
            run.jobs.filter(state__in=Job.UNFINISHED).update(state=Job.State.CANCELLED, lease="")
            log_action(run.challenge, actor, "run.cancelled", Message("Cancelled run %(number)s.", number=run.pk))


def stop_run(run: Run, message: Message) -> None:
    with transaction.atomic():
        _move(run, [Run.State.RUNNING], Run.State.STOPPED, error=message.to_json())


def _move(run: Run, sources: Sequence[str], state: str, **fields: Any) -> bool:
    moved = Run.objects.filter(pk=run.pk, state__in=sources).update(state=state, **fields)
    if moved:
        run.jobs.filter(state__in=Job.UNFINISHED).update(held=state != Run.State.RUNNING)
    run.refresh_from_db()
    return bool(moved)


def run_progress(run: Run) -> list[StageProgress]:
    rows = run.jobs.order_by().values_list("stage", "state").annotate(Count("id"))
    counts = {(stage, state): count for stage, state, count in rows}
    return [
        StageProgress(
            name=name,
            title=registry.stages[name].title,
            planned=position < run.planned,
            total=sum(count for (stage, _), count in counts.items() if stage == name),
            done=counts.get((name, Job.State.DONE), 0),
            failed=counts.get((name, Job.State.FAILED), 0),
            summary=registry.stages[name].summary(run),
        )
        for position, name in enumerate(run.stages)
    ]


def queue_idle_runs() -> None:
    """Queues the planning of each run that has no work left. As a job, planning survives a crash."""
    busy = Job.objects.filter(run=OuterRef("pk"), state__in=Job.UNFINISHED)
    for run in Run.objects.filter(~Exists(busy), state=Run.State.RUNNING).select_related("challenge"):
        enqueue_many([JobSpec(ADVANCE, str(run.pk))], run.challenge, run)


def stop_unplanned_run(job: Job) -> None:
    stop_run(Run.objects.get(jobs=job), job.report.problems[0].message)


def advance_run(job: Job) -> None:
    run = Run.objects.select_related("challenge").get(jobs=job)
    if run.jobs.filter(state__in=Job.UNFINISHED).exclude(pk=job.pk).exists():
        return
    unchanged = Run.objects.filter(pk=run.pk, state=Run.State.RUNNING, planned=run.planned)
    if run.planned == len(run.stages):
        unchanged.update(state=Run.State.DONE, finished_at=timezone.now())
        return
    name, specs = run.stages[run.planned], []
    try:
        specs = list(registry.stages[name].plan(run))
    except SkipStage as skip:
        run.notes.append(skip.message.to_json())
    with transaction.atomic():
        if unchanged.update(planned=run.planned + 1, notes=run.notes):
            enqueue_many(specs, run.challenge, run, name)
