from challenge.models.challenges import Challenge, Item, LogEntry
from challenge.models.jobs import Job, Run, Worker
from challenge.models.people import Membership, Role, User
from challenge.models.teams import Response, Submission, Team

__all__ = [
    "Challenge",
    "Item",
    "Job",
    "LogEntry",
    "Membership",
    "Response",
    "Role",
    "Run",
    "Submission",
    "Team",
    "User",
    "Worker",
]
