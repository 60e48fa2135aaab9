"""Starting runs and watching them."""

from collections import Counter
from typing import Any

from django.db.models import Count
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from challenge.accounts.access import ChallengeRequest, challenge_view
from challenge.common import registry
from challenge.jobs.progress import run_failures, run_waits
from challenge.jobs.runs import (
    OPEN_STATES,
    cancel_run,
    pause_run,
    resume_run,
    run_progress,
    start_run,
    warnings_before_run,
)
from challenge.jobs.workers import served_queues
from challenge.models import Challenge, Job, Run
from challenge.ui.forms import errors_as_messages
from challenge.ui.pagination import page_of

ACTIONS = {"pause": pause_run, "resume": resume_run, "cancel": cancel_run}
FAILURES_ON_A_PAGE = 20


@challenge_view(shows_teams=False)
def runs(request: ChallengeRequest, challenge: Challenge) -> HttpResponse:
    if request.method == "POST":
        with errors_as_messages(request):
            return redirect("run", challenge.slug, start_run(challenge, request.user).pk)
    stages = sorted((registry.stages[name] for name in registry.stages.names()), key=lambda stage: stage.order)
    page = page_of(request, challenge.runs.select_related("started_by"), 20)
    finished = Job.objects.filter(run__in=list(page), state=Job.State.DONE).exclude(stage="").order_by()
    done = dict(finished.values_list("run").annotate(Count("id")))
    failed = Counter(failure.run for failure in run_failures(*page))
    context = {
        "page": page,
        "rows": [
            (run, done.get(run.pk, 0), failed[run.pk], [registry.stages[name].title for name in run.stages])
            for run in page
        ],
        "stages": [stage for stage in stages if stage.by_default and stage.applies(challenge)],
        "warnings": warnings_before_run(challenge),
        "has_submissions": challenge.teams.exclude(submission=None).exists(),
    }
    return render(request, "challenge/runs.html", context)


@challenge_view(shows_teams=False)
def run_detail(request: ChallengeRequest, challenge: Challenge, run_id: int) -> HttpResponse:
    run = get_object_or_404(challenge.runs, pk=run_id)
    unfinished = run.jobs.filter(state__in=Job.UNFINISHED).order_by()
    needed_queues = set(unfinished.values_list("queue", flat=True).distinct()) or {"default"}
    failures = run_failures(run)
    failed = Counter(failure.stage for failure in failures)
    context: dict[str, Any] = {
        "run": run,
        "is_open": run.state in OPEN_STATES,
        "stages": [(stage, failed[stage.name]) for stage in run_progress(run)],
        "failed": len(failures),
        "unserved": sorted(needed_queues - served_queues()) if run.state == Run.State.RUNNING else [],
        "waits": run_waits(run),
    }
    if not request.access.hides_teams:  # The reason of a failure may quote a team's reply.
        context["failures"] = page_of(request, failures, FAILURES_ON_A_PAGE)
    return render(request, "challenge/run.html", context)


@challenge_view(shows_teams=False)
@require_POST
def steer_run(request: ChallengeRequest, challenge: Challenge, run_id: int, action: str) -> HttpResponse:
    ACTIONS[action](get_object_or_404(challenge.runs, pk=run_id), request.user)
    return redirect("run", challenge.slug, run_id)


@challenge_view(shows_teams=False)
@require_POST
def run_again(request: ChallengeRequest, challenge: Challenge, run_id: int) -> HttpResponse:
    """Starts the run anew. Unlike resuming, this plans again, since what stopped it may have been replaced."""
    run = get_object_or_404(challenge.runs, pk=run_id)
    with errors_as_messages(request):
        run = start_run(challenge, request.user, run.stages, run.options)
    return redirect("run", challenge.slug, run.pk)
