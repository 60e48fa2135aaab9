from annotation.models.clips import Clip, Control, Damage, Kind
from annotation.models.crowds import Crowd, Participant
from annotation.models.oversight import Dismissal, Exclusion, ProblemReport
from annotation.models.raters import Rater, Seat
from annotation.models.ratings import Assignment, Rating, Source
from annotation.models.studies import Method, Study

__all__ = [
    "Assignment",
    "Clip",
    "Control",
    "Crowd",
    "Damage",
    "Dismissal",
    "Exclusion",
    "Kind",
    "Method",
    "Participant",
    "ProblemReport",
    "Rater",
    "Rating",
    "Seat",
    "Source",
    "Study",
]
