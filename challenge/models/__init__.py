from challenge.models.accounts import Receipt, SignInAttempt, SignInLink
from challenge.models.challenges import Challenge, Item, LogEntry
from challenge.models.dev_phases import DevPhase, DevUpload, JudgeSpending
from challenge.models.errata import Erratum, Shelf
from challenge.models.events import Announcement, Entrant, Event, Registration
from challenge.models.jobs import Job, Run, Worker
from challenge.models.people import Membership, Role, User
from challenge.models.revisions import Revision
from challenge.models.teams import Departure, Response, Submission, Take, Team
from challenge.models.uploads import Upload

__all__ = [
    "Announcement",
    "Challenge",
    "Departure",
    "DevPhase",
    "DevUpload",
    "Entrant",
    "Erratum",
    "Event",
    "Item",
    "Job",
    "JudgeSpending",
    "LogEntry",
    "Membership",
    "Receipt",
    "Registration",
    "Response",
    "Revision",
    "Role",
    "Run",
    "Shelf",
    "SignInAttempt",
    "SignInLink",
    "Submission",
    "Take",
    "Team",
    "Upload",
    "User",
    "Worker",
]
