"""What has failed in a run, and what it is waiting for, in words for pages, the API and the command line."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

from django.db.models import Count, Min
from django.utils import timezone

from challenge.common import registry
from challenge.common.problems import Message, Problem
from challenge.models import Job, Response, Run
from challenge.models.log import name_item


@dataclass(frozen=True)
class Failure:
    """One reply that a stage could not deal with. A job that covers several replies can have several."""

    run: int
    stage: str
    subject: Message | str  # the team and the item
    message: Message

    @property
    def stage_title(self) -> Message:
        title: Message = registry.stages[self.stage].title
        return title


@dataclass(frozen=True)
class Wait:
    """Jobs that may not start yet, as after a server's Retry-After."""

    message: Message
    until: datetime  # when the first of them may start
    count: int

    @property
    def seconds(self) -> int:
        return max(1, round((self.until - timezone.now()).total_seconds()))


def run_failures(*runs: Run) -> list[Failure]:
    """The run's failed replies. A failure to plan is not among them: it stops the run, and is its error."""
    jobs = list(Job.objects.filter(run__in=runs, state=Job.State.FAILED).exclude(stage=""))
    responses = Response.objects.select_related("team", "item").defer("content", "audio", "item__content")
    named = responses.in_bulk({job.payload["response"] for job in jobs if "response" in job.payload})
    failures = []
    for job in jobs:
        assert job.run_id is not None
        covered = [named[key] for key in [job.payload.get("response")] if key in named]
        if "items" in job.payload and not job.report.problems[0].file:
            covered = list(responses.filter(item__in=job.payload["items"], current=True))
        failures += [Failure(job.run_id, job.stage, *each) for each in _failed_replies(job, covered)]
    return failures


def _failed_replies(job: Job, covered: list[Response]) -> Iterator[tuple[Message | str, Message]]:
    """A job's payload names its "response" or its "items". One that fails on some replies names each in a problem."""
    problems: list[Problem] = job.report.problems
    if not covered:
        yield from ((problem.file, problem.message) for problem in problems)
    for response in covered:
        subject: Message | str = f"{response.team.name}: {name_item(response.item)}"
        if label := job.payload.get("label"):  # such as the judge's name
            subject = f"{subject} · {label}"
        if repeat := job.payload.get("repeat"):
            subject = Message("%(subject)s (repeat %(number)s)", subject=subject, number=repeat + 1)
        yield subject, problems[0].message


def run_waits(run: Run) -> list[Wait]:
    """What the run waits for, once for each pool. A pool waits together, and its refused job has the reason."""
    waiting = run.jobs.filter(state=Job.State.PENDING, held=False, due_at__gt=timezone.now())
    waits = []
    for pool, until, count in waiting.order_by("pool").values_list("pool").annotate(Min("due_at"), Count("id")):
        refused = waiting.filter(pool=pool).exclude(problems=[]).order_by("-due_at").first()
        shared = Message("Another run has met trouble with the same server.")
        waits.append(Wait(refused.report.problems[0].message if refused else shared, until, count))
    return waits
