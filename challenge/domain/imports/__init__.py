"""Importing test sets and submissions, as jobs. Nothing shows until a whole package has been read."""

from challenge.domain.imports.sources import Source
from challenge.domain.imports.submissions import queue_submission
from challenge.domain.imports.testsets import latest_testset_job, queue_testset, testset_report

__all__ = ["Source", "latest_testset_job", "queue_submission", "queue_testset", "testset_report"]
