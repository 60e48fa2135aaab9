"""Every table that scores are read from, and whose revision a change to it bumps. A test keeps the list complete."""

from annotation.domain.kept_rows import BLOCK_WATCHES
from annotation.models import Clip, Rater, Rating, Study
from challenge.models import Challenge, Departure, Item, Response, Submission, Team
from challenge.storage.revisions import Scope, Watch
from judging.models import Appointment, Judge, Measurement, Verdict, Withdrawal

_TEAM_OF_RESPONSE = "(SELECT team_id FROM challenge_response WHERE id = {row}.response_id)"
_TEAM_OF_CLIP = "(SELECT team_id FROM annotation_clip WHERE id = {row}.clip_id)"
_TEAM_OF_VERDICT = (
    "(SELECT team_id FROM challenge_response"
    " WHERE id = (SELECT response_id FROM judging_verdict WHERE id = {row}.verdict_id))"
)

WATCHED_TABLES = [
    Watch(Judge, Scope.SITE, "0"),
    Watch(Challenge, Scope.CHALLENGE, "{row}.id"),
    Watch(Item, Scope.CHALLENGE, "{row}.challenge_id"),
    Watch(Appointment, Scope.CHALLENGE, "{row}.challenge_id"),
    Watch(Study, Scope.CHALLENGE, "{row}.challenge_id"),
    Watch(Rater, Scope.RATERS, "{row}.challenge_id"),
    Watch(Team, Scope.TEAM, "{row}.id"),
    Watch(Departure, Scope.TEAM, "{row}.team_id"),
    Watch(Submission, Scope.TEAM, "{row}.team_id"),
    Watch(Response, Scope.TEAM, "{row}.team_id"),
    Watch(Clip, Scope.RATINGS, "{row}.team_id", ignored=("taken",)),
    Watch(Rating, Scope.RATINGS, _TEAM_OF_CLIP),
    Watch(Measurement, Scope.TEAM, _TEAM_OF_RESPONSE),
    Watch(Verdict, Scope.VERDICTS, _TEAM_OF_RESPONSE),
    Watch(Withdrawal, Scope.VERDICTS, _TEAM_OF_VERDICT),
    *BLOCK_WATCHES,
]
