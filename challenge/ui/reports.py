"""An import's report, laid out for a page."""

from collections import Counter
from typing import Any

from django.http import HttpRequest

from challenge.common.problems import Report
from challenge.jobs.workers import served_queues
from challenge.models import Job
from challenge.ui.pagination import page_of

PROBLEMS_ON_A_PAGE = 100


def report_context(request: HttpRequest, report: Report, job: Job | None) -> dict[str, Any]:
    """For `challenge/report.html`. Hundreds of problems are mostly a few kinds, so the kinds come first."""
    problems = [*report.errors, *report.warnings]
    counts = Counter(problem.message.template for problem in problems)
    examples = {problem.message.template: problem for problem in reversed(problems)}
    waiting = job is not None and not job.finished
    return {
        "job": job,
        "report": report,
        "kinds": [(examples[template], count) for template, count in counts.items()],
        "problems": page_of(request, problems, PROBLEMS_ON_A_PAGE),
        "unserved": sorted({job.queue} - served_queues()) if job and waiting else [],
    }
