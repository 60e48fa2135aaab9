"""Opening, pausing and closing a study, and changing its settings."""

from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone

from annotation.domain.assignment.pool import lock_study, return_to_pool
from annotation.domain.blinding.audio_jobs import queue_audio
from annotation.domain.panel.hidden_teams import reveal_teams
from annotation.domain.rating.texts import consent_text, instructions
from annotation.models import Clip, Kind, Study
from challenge.common.problems import InputError, Message
from challenge.domain.changes import Label, describe_changes, with_changes
from challenge.models import User
from challenge.models.log import log_action

SETTINGS = (
    "ratings_per_clip",
    "quota",
    "level_loudness",
    "refuse_hasty_ratings",
    "ask_consent",
    "ask_profile",
    "ask_background",
    "show_instructions",
    "check_headphones",
    "offer_practice",
    "consent_text",
    "instructions",
    "gold_percent",
    "trap_percent",
    "repeat_percent",
    "break_minutes",
)
WORDING = {"consent_text": consent_text, "instructions": instructions}
TITLES = {
    "ratings_per_clip": Message("Ratings for each clip"),
    "quota": Message("Most clips for one rater"),
    "level_loudness": Message("Play every clip at the same loudness"),
    "refuse_hasty_ratings": Message("Refuse a rating that comes before the clip could have been heard"),
    "ask_consent": Message("Ask for consent"),
    "ask_profile": Message("Ask about education, experience and language"),
    "ask_background": Message("Ask about age, gender, native language and headphones"),
    "show_instructions": Message("Show the instructions"),
    "check_headphones": Message("Check that they hear with both ears"),
    "offer_practice": Message("Begin with a practice round"),
    "gold_percent": Message("Gold clips"),
    "trap_percent": Message("Traps"),
    "repeat_percent": Message("Hidden repeats"),
    "break_minutes": Message("Minutes between break reminders"),
}


@transaction.atomic
def open_study(study: Study, *, by: User | None, reopen: bool = True) -> None:
    """Also resumes a paused study and, with `reopen`, reopens a closed one."""
    _lock_state(study)
    if study.state == Study.State.CLOSED and not reopen:
        raise InputError("Rating was closed after you opened the page. Nothing was changed.")
    if study.state == Study.State.CLOSED and study.is_side_by_side and not study.from_protocol:
        raise InputError("A side-by-side test stays closed, so that nobody can go on until its result pleases.")
    if study.from_protocol and not study.planned_trials:
        raise InputError("There is nothing to compare yet. Import the test set and at least two submissions first.")
    if not study.clips.filter(kind=Kind.REAL, state=Clip.State.ACTIVE).exists():
        raise InputError("There are no clips to rate yet. Import the test set and a submission first.")
    if _move(study, Study.State.OPEN, opened_at=study.opened_at or timezone.now(), closed_at=None):
        queue_audio(study)
        log_action(study.challenge, by, "study.opened", Message("Opened %(study)s.", study=study.title_in_log))


@transaction.atomic
def pause_study(study: Study, *, by: User | None) -> None:
    """Raters get no more clips, and keep their place."""
    _lock_state(study)
    if study.state not in (Study.State.OPEN, Study.State.PAUSED):
        raise InputError("Only an open study can be paused.")
    if _move(study, Study.State.PAUSED):
        log_action(study.challenge, by, "study.paused", Message("Paused %(study)s.", study=study.title_in_log))


@transaction.atomic
def close_study(study: Study, *, by: User | None) -> None:
    """Frees the clips that are still out. Once no study is under way, hidden team names show again."""
    if not _move(study, Study.State.CLOSED, closed_at=timezone.now()):
        return
    return_to_pool(study.assignments.all())
    log_action(study.challenge, by, "study.closed", Message("Closed %(study)s.", study=study.title_in_log))
    if not study.challenge.studies.filter(state__in=(Study.State.OPEN, Study.State.PAUSED)).exists():
        reveal_teams(study.challenge)


@transaction.atomic
def change_settings(study: Study, *, by: User | None, **settings: Any) -> list[str]:
    """Takes any of SETTINGS, and returns the names of those that changed."""
    if unknown := set(settings) - set(SETTINGS):
        raise InputError("A study has no setting “%(name)s”.", name=min(unknown))
    for name in WORDING:
        _check_wording(study, name, settings.get(name, {}))
    lock_study(study)
    study.refresh_from_db(fields=[*SETTINGS, "opened_at"])
    before = _shown_settings(study)
    changed = [name for name, value in settings.items() if getattr(study, name) != value]
    if fixed := set(changed) & fixed_settings(study):
        raise InputError("This side-by-side test does not let “%(name)s” change.", name=TITLES[min(fixed)])
    if study.is_side_by_side and settings.get("ratings_per_clip", 1) is None:
        raise InputError("The number of answers in a side-by-side test is fixed beforehand.")
    for name in changed:
        try:
            setattr(study, name, Study._meta.get_field(name).clean(settings[name], study))  # type: ignore[union-attr]
        except ValidationError as error:
            raise InputError("%(name)s: %(detail)s", name=name, detail=" ".join(error.messages)) from None
    if "level_loudness" in changed:
        queue_audio(study)
    if changed:
        study.save(update_fields=changed)
        names = ", ".join(changed)
        heading = Message("Changed the settings of %(study)s: %(changes)s.", study=study.title_in_log, changes=names)
        message = with_changes(heading, describe_changes(before, _shown_settings(study)))
        log_action(study.challenge, by, "study.changed", message)
    return changed


def fixed_settings(study: Study) -> set[str]:
    """In a side-by-side test loudness would tell the sides apart, and the number of answers must not follow them."""
    if not study.is_side_by_side:
        return set()
    return {"level_loudness", "ratings_per_clip"} if study.opened_at else {"level_loudness"}


def _shown_settings(study: Study) -> dict[Label, Any]:
    shown: dict[Label, Any] = {title: getattr(study, name) for name, title in TITLES.items()}
    for code in study.challenge.protocol.languages:
        shown[Message("Consent (%(language)s)", language=code)] = consent_text(study, code)
        shown[Message("Instructions (%(language)s)", language=code)] = instructions(study, code)
    return shown


def _check_wording(study: Study, name: str, texts: object) -> None:
    languages = study.challenge.protocol.languages
    if not isinstance(texts, dict) or not all(key in languages and isinstance(texts[key], str) for key in texts):
        raise InputError("%(name)s takes a text for each of: %(known)s.", name=name, known=", ".join(languages))


def _lock_state(study: Study) -> None:
    """Locks the study and reads its state again, which another organizer may have changed."""
    lock_study(study)
    study.refresh_from_db(fields=["state"])


def _move(study: Study, state: str, **dates: Any) -> bool:
    lock_study(study)
    moved = Study.objects.filter(pk=study.pk).exclude(state=state).update(state=state, **dates)
    study.refresh_from_db(fields=["state", "opened_at", "closed_at"])
    return bool(moved)
