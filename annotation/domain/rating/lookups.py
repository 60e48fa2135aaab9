"""Finding the rater and the assignment that a save is about, with one query each."""

from annotation.domain.blinding.cards import UNSEEN_FIELDS
from annotation.domain.prepared import Param, Prepared
from annotation.models import Assignment, Rater
from challenge.models import Role, User

_rater = Prepared[Rater](
    lambda: Rater.objects.filter(
        user=Param("user"),
        challenge__slug=Param("slug"),
        challenge__memberships__user=Param("user"),
        challenge__memberships__role=Role.RATER.value,
    ).select_related("challenge")
)
_assignment = Prepared[Assignment](
    lambda: (
        Assignment.objects.filter(token=Param("token"), rater=Param("rater"))
        .select_related("study", "clip__item", "clip__response")
        .defer("study__consent_text", "study__instructions", *UNSEEN_FIELDS)
    )
)


def find_rater(slug: str, user: User) -> Rater | None:
    """None unless the user is on the challenge's panel and still holds the rater's role."""
    return _rater.first(slug=slug, user=user.pk)


def find_assignment(rater: Rater, token: str) -> Assignment | None:
    assignment = _assignment.first(token=token, rater=rater)
    if assignment:
        assignment.rater, assignment.study.challenge = rater, rater.challenge
    return assignment
