from annotation.models.clips import Clip, Damage, Kind
from annotation.models.oversight import Dismissal, Exclusion, ProblemReport
from annotation.models.raters import Rater, Seat
from annotation.models.ratings import Assignment, Rating, Source
from annotation.models.studies import Study

__all__ = [
    "Assignment",
    "Clip",
    "Damage",
    "Dismissal",
    "Exclusion",
    "Kind",
    "ProblemReport",
    "Rater",
    "Rating",
    "Seat",
    "Source",
    "Study",
]
