"""Packages of different teams that hold the same replies. Only organizers and auditors may learn of them."""

from collections import defaultdict

from challenge.common.problems import Message, Problem
from challenge.models import Challenge, Submission


class Twins:
    """Reads a challenge's accepted packages once, for any number of questions."""

    def __init__(self, challenge: Challenge) -> None:
        accepted = Submission.objects.filter(team__challenge=challenge, state=Submission.State.ACCEPTED)
        self._by_digest: dict[str, list[Submission]] = defaultdict(list)
        for submission in accepted.select_related("team").defer("problems").order_by("id"):
            self._by_digest[submission.digest].append(submission)

    def of(self, submission: Submission) -> list[Submission]:
        return [other for other in self._by_digest[submission.digest] if other.team_id != submission.team_id]

    def warnings(self, submission: Submission) -> list[Problem]:
        """Warnings for organizers. They are never stored in the submission's report, which its team can read."""
        return [Problem("warning", _describe(submission, other)) for other in self.of(submission)]


def _describe(submission: Submission, other: Submission) -> Message:
    return Message(
        "This package of %(team)s holds the same replies as version %(version)s of %(other)s.",
        team=submission.team.name,
        version=other.version,
        other=other.team.name,
    )
