"""A simulated challenge from a corpus, by the same import jobs as a real one."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from challenge.domain.challenges import create_challenge
from challenge.domain.imports import Source, queue_submission, queue_testset
from challenge.domain.teams import add_team
from challenge.jobs.execution import execute
from challenge.jobs.leases import claim
from challenge.models import Challenge, Job, Team
from challenge.protocol import read_protocol_source


def import_corpus(
    name: str,
    protocol: str,
    corpus: Path,
    statuses: Mapping[str, str] | None = None,
    options: dict[str, Any] | None = None,
    **details: Any,
) -> Challenge:
    """`corpus` holds `testset` and `submissions/<Team>`. `details` go to each submission."""
    challenge = create_challenge(name, read_protocol_source(protocol), simulated=True)
    finish_import(queue_testset(challenge, Source(corpus / "testset")))
    for folder in sorted(path for path in (corpus / "submissions").iterdir() if path.is_dir()):
        team = add_team(challenge, folder.name, (statuses or {}).get(folder.name, Team.Status.RANKED))
        submission = queue_submission(team, Source(folder, options=options or {}), **details)
        finish_import(submission.job)
    challenge.refresh_from_db()
    return challenge


def finish_import(job: Job | None) -> None:
    assert job
    if claim(job):
        execute(job)
    job.refresh_from_db()
    job.report.raise_errors()
