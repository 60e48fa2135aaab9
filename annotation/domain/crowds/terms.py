"""Giving a study a shared link, and changing its terms."""

from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction

from annotation.domain.assignment.pool import lock_study
from annotation.models import Crowd, Method, Study
from annotation.models.crowds import new_link_token
from challenge.common.problems import InputError, Message
from challenge.domain.changes import Label, describe_changes, with_changes
from challenge.models import User
from challenge.models.log import log_action
from challenge.storage.consistency import lock

TITLES = {
    "is_open": Message("Take newcomers"),
    "max_people": Message("Most people"),
    "arrivals_per_minute": Message("Most newcomers in a minute"),
    "idle_minutes": Message("Minutes until a batch is abandoned"),
    "batch_clips": Message("Clips in a batch"),
    "qualifying_clips": Message("Clips in the qualifying set"),
    "batch_checks": Message("Hidden checks in a batch"),
    "allowed_misses": Message("Misses allowed"),
    "id_parameter": Message("Parameter of the participant's id"),
    "study_parameter": Message("Parameter of the study's id"),
    "session_parameter": Message("Parameter of the session's id"),
    "completed_code": Message("Completion code"),
    "screened_out_code": Message("Code for screened out"),
    "failed_checks_code": Message("Code for failed checks"),
    "completed_url": Message("Redirect on completion"),
    "screened_out_url": Message("Redirect if screened out"),
    "failed_checks_url": Message("Redirect on failed checks"),
    "reward": Message("Reward for a batch"),
    "bonus": Message("Bonus for a batch"),
    "screened_out_reward": Message("Reward if screened out"),
    "currency": Message("Currency"),
}
TERMS = tuple(TITLES)
LANGUAGE_PARAMETER = "language"
# A guess passes a pair's check up to half of the time: 5 checks with one miss would let in a fifth of those who guess.
QUALIFYING_PAIRS = 10


def usual_crowd(study: Study) -> Crowd:
    """Unsaved, with the default terms."""
    crowd = Crowd(study=study)
    if study.method in (Method.PREFERENCE, Method.CMOS):
        crowd.qualifying_clips = QUALIFYING_PAIRS
    return crowd


@transaction.atomic
def set_terms(study: Study, *, by: User | None, **terms: Any) -> Crowd:
    """Takes any of TERMS. The first call makes the study's link."""
    if unknown := set(terms) - set(TERMS):
        raise InputError("A shared link has no setting “%(name)s”.", name=min(unknown))
    if not Crowd.objects.filter(study=study).exists():
        lock_study(study)  # Two organizers may make it at the same moment.
    stored = Crowd.objects.select_for_update(no_key=True).filter(study=study).first()
    crowd = stored or usual_crowd(study)
    crowd.study = study
    before = _shown(crowd)
    for name, value in terms.items():
        try:
            setattr(crowd, name, Crowd._meta.get_field(name).clean(value, crowd))  # type: ignore[union-attr]
        except ValidationError as error:
            raise InputError("%(name)s: %(detail)s", name=name, detail=" ".join(error.messages)) from None
    _check_together(crowd)
    crowd.save()
    changes = describe_changes(before, _shown(crowd))
    if not stored:
        _log(crowd, by, "crowd.made", Message("Made a shared link for %(study)s.", study=study.title_in_log), changes)
    elif changes:
        heading = Message("Changed the shared link of %(study)s.", study=study.title_in_log)
        _log(crowd, by, "crowd.changed", heading, changes)
    return crowd


@transaction.atomic
def replace_link(crowd: Crowd, *, by: User | None) -> None:
    """For a link that has got into the wrong hands. Those who have begun go on."""
    lock(crowd)
    crowd.token = new_link_token()
    crowd.save(update_fields=["token"])
    heading = Message("Replaced the shared link of %(study)s.", study=crowd.study.title_in_log)
    _log(crowd, by, "crowd.replaced", heading, [])


def _check_together(crowd: Crowd) -> None:
    if _repeats(crowd.completed_code, crowd.screened_out_code) or _repeats(
        crowd.completed_code, crowd.failed_checks_code
    ):
        raise InputError("The completion code must differ from the other two, or everyone would be paid in full.")
    if _repeats(crowd.id_parameter, crowd.study_parameter, crowd.session_parameter, LANGUAGE_PARAMETER):
        raise InputError("The parameters need different names, and none may be “%(name)s”.", name=LANGUAGE_PARAMETER)
    if 0 < crowd.qualifying_clips <= crowd.allowed_misses:
        raise InputError("Nobody could fail to qualify. Allow fewer misses than the qualifying set has clips.")
    if crowd.batch_checks > crowd.batch_clips:
        raise InputError("A batch cannot have more hidden checks than clips.")


def _repeats(*words: str) -> bool:
    given = [word.lower() for word in words if word]
    return len(set(given)) < len(given)


def _shown(crowd: Crowd) -> dict[Label, Any]:
    return {title: getattr(crowd, name) for name, title in TITLES.items()}


def _log(crowd: Crowd, by: User | None, action: str, heading: Message, changes: list[Message]) -> None:
    log_action(crowd.study.challenge, by, action, with_changes(heading, changes))
