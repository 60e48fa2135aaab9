"""Finding the rater and the assignment that a save or a sound is about, with few queries."""

from django.contrib.sessions.models import Session
from django.db.models import QuerySet
from django.utils import timezone

from annotation.domain.blinding.cards import CARD_FIELDS
from annotation.domain.prepared import Param, Prepared
from annotation.models import Assignment, Rater
from challenge.accounts.sessions import read_sign_in
from challenge.models import Role

_SIGN_IN_FIELDS = ("user__password", "user__session_epoch")
ASSIGNMENT_FIELDS = ("study", "rater", "kind", "token", "order")
_STUDY_FOR_CARD = ("challenge", "method", "allow_ties", "reference_team", "level_loudness")
_STUDY_FOR_SAVE = (
    *("purpose", "ratings_per_clip", "quota", "refuse_hasty_ratings", "offer_practice"),
    *("gold_percent", "trap_percent", "repeat_percent"),
)

_session = Prepared[tuple[str]](
    lambda: Session.objects.filter(pk=Param("key"), expire_date__gt=Param("now")).values_list("session_data")
)
_rater = Prepared[Rater](
    lambda: (
        Rater.objects.filter(
            user=Param("user"),
            user__is_active=True,
            challenge__slug=Param("slug"),
            challenge__memberships__user=Param("user"),
            challenge__memberships__role=Role.RATER.value,
        )
        .select_related("challenge", "user")
        .only("language", "state", "crowd", "challenge__slug", "challenge__protocol_source", *_SIGN_IN_FIELDS)
        .order_by()
    )
)
_for_card = Prepared[Assignment](lambda: _assignment(_STUDY_FOR_CARD))
_for_save = Prepared[Assignment](lambda: _assignment(_STUDY_FOR_CARD + _STUDY_FOR_SAVE, "created_at"))


def _assignment(study_fields: tuple[str, ...], *own_fields: str) -> QuerySet[Assignment]:
    fields = [*ASSIGNMENT_FIELDS, *own_fields, *CARD_FIELDS, *(f"study__{name}" for name in study_fields)]
    own = Assignment.objects.filter(token=Param("token"), rater=Param("rater"))
    return own.select_related("study", "clip__item", "clip__response").only(*fields)


def find_signed_in_rater(slug: str, session_key: str | None) -> Rater | None:
    """None unless the session is in force, and its user is on the challenge's panel and holds the rater's role."""
    if not (session_key and session_key.isalnum()):
        return None
    session = _session.first(key=session_key, now=timezone.now())
    sign_in = read_sign_in(*session) if session else None
    rater = _rater.first(slug=slug, user=sign_in.user_id) if sign_in else None
    return rater if sign_in and rater and rater.user and sign_in.holds_for(rater.user) else None


def find_assignment(rater: Rater, token: str, *, only_card: bool = False) -> Assignment | None:
    assignment = (_for_card if only_card else _for_save).first(token=token, rater=rater)
    if assignment:
        assignment.rater, assignment.study.challenge = rater, rater.challenge
    return assignment
