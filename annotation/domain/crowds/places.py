"""How many more people a crowd can take, and freeing the places of those who left."""

from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import F, Q, Sum
from django.utils import timezone

from annotation.domain.assignment import pool
from annotation.models import Assignment, Crowd, Kind, Participant, Rater
from challenge.storage.consistency import lock

Stage = Participant.Stage


def accepted() -> Q:
    """Those who completed a batch, or who failed its checks and whom an organizer has restored."""
    return Q(stage=Stage.COMPLETED) | Q(stage=Stage.FAILED_CHECKS) & ~Q(rater__state=Rater.State.EXCLUDED)


def places_taken(crowd: Crowd) -> int:
    """Whoever was screened out, failed checks or left makes room for another."""
    return crowd.participants.filter(Q(stage__in=Participant.AT_WORK) | accepted()).count()


def batch_size(crowd: Crowd, language: str) -> int:
    """Nobody rates a clip twice, so a batch is no larger than the study."""
    return min(crowd.batch_clips, max(pool.real_clips(crowd.study, language).count(), 1))


def unpromised_ratings(crowd: Crowd, language: str) -> int:
    """The ratings that the study still needs, less the rest of the batches that are under way."""
    study = crowd.study
    wanted = pool.places_of(study) + F("extra_ratings") - F("taken")
    clips = pool.real_clips(study, language).exclude(pk__in=pool.reported_clips())
    needed = clips.alias(wanted=wanted).filter(wanted__gt=0).aggregate(total=Sum(wanted, default=0))["total"]
    at_work = crowd.participants.filter(stage__in=Participant.AT_WORK, rater__language=language)
    promised = at_work.aggregate(total=Sum("batch_clips", default=0))["total"]
    held = study.assignments.filter(rater__in=at_work.values("rater"), kind=Kind.REAL, state__in=pool.HOLDING)
    return max(0, int(needed - promised + held.count()))


def languages_of(crowd: Crowd) -> list[str]:
    """The languages in which the study has clips."""
    study = crowd.study
    return [code for code in study.challenge.protocol.languages if pool.real_clips(study, code).exists()]


def idle_since(crowd: Crowd) -> datetime:
    return timezone.now() - timedelta(minutes=crowd.idle_minutes)


def release_abandoned(crowd: Crowd) -> None:
    """Frees the place and the unrated clips of everyone who has been away too long. Their ratings so far count."""
    idle = crowd.participants.filter(stage__in=Participant.AT_WORK, seen_at__lt=idle_since(crowd))
    for key, rater in idle.values_list("pk", "rater"):
        with transaction.atomic():
            lock(crowd)
            if idle.filter(pk=key).update(stage=Stage.ABANDONED, ended_at=timezone.now()):
                pool.lock_study(crowd.study)
                pool.return_to_pool(Assignment.objects.filter(study=crowd.study, rater=rater))
