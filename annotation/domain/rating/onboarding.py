"""What a rater goes through before their first clip, and which study they work on."""

from enum import StrEnum
from random import Random

from django.db.models import F, OuterRef, Q, QuerySet, Subquery
from django.utils import timezone
from django.utils.crypto import salted_hmac

from annotation.domain.blinding.cards import reply_sound
from annotation.domain.effects import MAX_BEEPS
from annotation.domain.prepared import Param, Prepared
from annotation.domain.rating.desk import seat_of
from annotation.domain.rating.texts import consent_text
from annotation.models import Clip, Rater, Seat, Study

LEFT, RIGHT = 0, 1

_any_clip = Prepared[Clip](lambda: _first_clip())
_spoken_clip = Prepared[Clip](lambda: _first_clip(response__audio__has_any_keys=["reply", "output"]))
_briefed = Prepared[tuple[int]](
    lambda: Seat.objects.filter(study=Param("study"), rater=Param("rater"), briefed_at__isnull=False).values_list("pk")
)


class Step(StrEnum):
    CONSENT = "consent"
    PROFILE = "profile"
    BACKGROUND = "background"
    HEADPHONES = "headphones"
    INSTRUCTIONS = "instructions"


def studies_of(rater: Rater) -> list[Study]:
    """The rater's studies. Open ones come first, and of those the one that the rater last worked on."""
    if rater.crowd_id:
        return list(rater.challenge.studies.filter(crowd=rater.crowd_id))
    seen_at = Seat.objects.filter(study=OuterRef("pk"), rater=rater).values("seen_at")
    studies = rater.challenge.studies.filter(Q(chosen_raters=None) | Q(chosen_raters=rater))
    studies = studies.alias(seen_at=Subquery(seen_at)).order_by(F("seen_at").desc(nulls_last=True), "pk")
    return sorted(studies, key=lambda study: study.state != Study.State.OPEN)


def has_audio(study: Study) -> bool:
    # A side-by-side test's question may cover tasks with voices and tasks without.
    clip = (_spoken_clip if study.is_side_by_side else _any_clip).first(study=study)
    return clip is not None and reply_sound(study, clip) is not None


def _first_clip(**conditions: object) -> QuerySet[Clip]:
    """The clip is chosen before the join, or the database would sort every clip with its whole item and response."""
    first = Clip.objects.filter(study=Param("study"), **conditions).order_by("pk").values("pk")[:1]
    return Clip.objects.select_related("item", "response").filter(pk__in=first)


def steps_of(study: Study, rater: Rater) -> dict[Step, bool]:
    """The steps that the study has switched on, in order, each with whether the rater has done it."""
    steps = {}
    if study.ask_consent:
        steps[Step.CONSENT] = rater.consented_at is not None
    if study.ask_profile:
        steps[Step.PROFILE] = bool(rater.education)
    if study.ask_background:
        steps[Step.BACKGROUND] = rater.background is not None
    if study.check_headphones and has_audio(study):
        steps[Step.HEADPHONES] = rater.headphones_passed_at is not None
    if study.show_instructions:
        steps[Step.INSTRUCTIONS] = bool(_briefed(study=study, rater=rater))
    return steps


def next_step(study: Study, rater: Rater) -> Step | None:
    """The first step that the rater has not done. None is asked while there is nothing to rate."""
    if study.state != Study.State.OPEN or rater.state != Rater.State.ACTIVE:
        return None
    return next((step for step, done in steps_of(study, rater).items() if not done), None)


def record_consent(study: Study, rater: Rater) -> None:
    rater.consented_at, rater.consented_to = timezone.now(), consent_text(study, rater.language)
    rater.save(update_fields=["consented_at", "consented_to"])


def record_profile(rater: Rater, education: str, experience: str, proficiency: str) -> None:
    rater.education, rater.experience, rater.proficiency = education, experience, proficiency
    rater.save(update_fields=["education", "experience", "proficiency"])


def record_background(rater: Rater, answers: dict[str, str]) -> None:
    rater.background = answers
    rater.save(update_fields=["background"])


def record_briefing(study: Study, rater: Rater) -> None:
    seat = seat_of(study, rater)
    seat.briefed_at = timezone.now()
    seat.save(update_fields=["briefed_at"])


def headphone_beeps(rater: Rater) -> list[int]:
    """The ear of each beep in the rater's check. The ears get different counts, and every try gets new ones."""
    seed = salted_hmac("annotation.headphones", f"{rater.pk}:{rater.headphone_failures}", algorithm="sha256")
    rng = Random(seed.digest())
    left, right = rng.sample(range(1, MAX_BEEPS), 2)
    ears = [LEFT] * left + [RIGHT] * right
    rng.shuffle(ears)
    return ears


def check_headphones(rater: Rater, left: int, right: int) -> None:
    ears = headphone_beeps(rater)
    if (left, right) == (ears.count(LEFT), ears.count(RIGHT)):
        rater.headphones_passed_at = timezone.now()
    else:
        rater.headphone_failures += 1
    rater.save(update_fields=["headphones_passed_at", "headphone_failures"])
