"""The pool of clips that still need ratings. A clip has one place for each rating that it needs."""

import zlib
from collections.abc import Collection
from datetime import timedelta

from django.db import connection, transaction
from django.db.models import Count, Exists, F, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce
from django.utils import timezone

from annotation.domain.prepared import Param, Prepared
from annotation.maths.schedule import even_share
from annotation.models import Assignment, Clip, Kind, Participant, ProblemReport, Rater, Seat, Source, Study

ABANDONED_AFTER = timedelta(minutes=20)
HOLDING = (Assignment.State.OPEN, Assignment.State.DONE)
HAD = (*HOLDING, Assignment.State.REPORTED)  # A rater never gets such a clip again, even once it is requeued.
_EVERY_RATER = 30_000

_abandoned = Prepared[tuple[int]](
    lambda: Assignment.objects.filter(
        study=Param("study"),
        state=Assignment.State.OPEN,
        source=Source.PAGE,
        # The next condition implies this one, which spares PostgreSQL a search of the seats for each clip in hand.
        handed_at__lt=Param("cutoff"),
        rater__in=Seat.objects.filter(study=Param("study"), seen_at__lt=Param("cutoff"))
        .exclude(rater=Param("but_for"))
        .values("rater"),
    ).values_list("pk")
)
_loads = Prepared[tuple[int, int]](
    lambda: (
        Assignment.objects.filter(study=Param("study"), kind=Kind.REAL, state__in=HOLDING)
        .filter(rater__in=Rater.objects.filter(challenge=Param("challenge"), language=Param("language")))
        .values_list("rater")
        .annotate(Count("pk"))
    )
)
_available = Prepared[tuple[int, int | None]](
    lambda: available_raters(Param("study"), Param("language")).values_list("pk", "user")
)
_open_counts = Prepared[tuple[str, int]](
    lambda: (
        open_clips(Param("study"), Param("rater"), Param("language"), Param("places"))
        .values_list("language")
        .annotate(Count("pk"))
    )
)
_place_counts = Prepared[tuple[int, int, int]](
    lambda: real_clips(Param("study"), Param("language")).values_list("taken", "extra_ratings").annotate(Count("pk"))
)


def lock_study(study: Study) -> None:
    """Keeps other transactions from moving this study's clips until this one ends. SQLite needs no lock."""
    _take_locks("pg_advisory_xact_lock(%s, 0)", study.pk)


def lock_language(study: Study, language: str) -> None:
    """Like `lock_study`, for the clips and raters of one language. Its holder must not ask for the whole study."""
    key = zlib.crc32(language.encode()) >> 1 | 1
    _take_locks("pg_advisory_xact_lock_shared(%s, 0), pg_advisory_xact_lock(%s, %s)", study.pk, study.pk, key)


def _take_locks(calls: str, *keys: int) -> None:
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute(f"SELECT {calls}", keys)


def real_clips(study: Study | Param, language: str | Param) -> QuerySet[Clip]:
    return Clip.objects.filter(study=study, language=language, kind=Kind.REAL, state=Clip.State.ACTIVE)


def handed_to(study: Study | Param, rater: Rater | Param) -> QuerySet[Assignment]:
    """The rater's assignments, without those that went back to the pool."""
    return Assignment.objects.filter(study=study, rater=rater).exclude(state=Assignment.State.RETURNED)


def reported_clips() -> QuerySet[ProblemReport, int]:
    """Ids of the clips that wait for an organizer's decision, and are handed to nobody meanwhile."""
    return ProblemReport.objects.filter(state=ProblemReport.State.OPEN).values_list("assignment__clip", flat=True)


def panel_of(study: Study | Param) -> QuerySet[Rater]:
    """The raters among whom a study's work is shared, whatever their state. A crowd is not among them."""
    key = study if isinstance(study, Param) else study.pk
    chosen = Study.chosen_raters.through.objects.filter(study=key).values("rater")
    whole_panel = Rater.objects.filter(challenge__studies=key, crowd=None).filter(~Exists(chosen)).values("pk")
    return Rater.objects.filter(Q(pk__in=chosen) | Q(pk__in=whole_panel))


def available_raters(study: Study | Param, language: str | Param) -> QuerySet[Rater]:
    """The raters who can be given more clips. Someone who is known only from an imported table cannot."""
    own = Assignment.objects.filter(study=study, rater=OuterRef("pk"))
    only_imported = Q(user=None) & Exists(own.filter(source=Source.IMPORT)) & ~Exists(own.filter(source=Source.KIT))
    return panel_of(study).filter(language=language, state=Rater.State.ACTIVE).exclude(only_imported)


def fresh_raters(clip: Clip) -> QuerySet[Rater]:
    """The available raters who have not had the clip."""
    had = clip.assignments.filter(kind=Kind.REAL, state__in=HAD).values("rater")
    return available_raters(clip.study, clip.language).exclude(pk__in=had)


def workloads(study: Study, rater: Rater) -> dict[int, int]:
    """Real clips held or rated, for the rater and for everyone of their language who can still be given more.

    A kit reserves all its clips at once, so raters with an account leave no share for those of a kit.
    """
    available = _available(study=study, language=rater.language)
    colleagues = [each for each, user in available if user is not None or rater.user_id is None]
    held = dict(_loads(study=study, challenge=study.challenge_id, language=rater.language))
    return {each: held.get(each, 0) for each in [rater.pk, *colleagues]}


def share_of(study: Study, rater: Rater) -> int:
    """How many real clips the rater should do in all."""
    if rater.crowd_id:
        return Participant.objects.values_list("batch_clips", flat=True).get(rater=rater)
    loads = workloads(study, rater)
    left = _open_counts(study=study, rater=rater, language=rater.language, places=places_of(study))
    possible = loads[rater.pk] + sum(count for _, count in left)
    if study.quota is not None:
        return min(study.quota, possible)
    if study.ratings_per_clip is None:
        return possible
    return min(even_workload(study, rater.language, loads.values()), possible)


def even_workload(study: Study, language: str, loads: Collection[int]) -> int:
    """The workload that raters who carry `loads` must all reach to fill the places that are left."""
    counts = _place_counts(study=study, language=language)
    places = sum(max(0, places_of(study) + extra - taken) * count for taken, extra, count in counts)
    return even_share(places, loads)


def places_of(study: Study) -> int:
    return study.ratings_per_clip or _EVERY_RATER


def open_clips(
    study: Study | Param, rater: Rater | Param, language: str | Param, places: int | Param
) -> QuerySet[Clip]:
    """The real clips that have a place left, and that the rater has not had."""
    had = Assignment.objects.filter(study=study, rater=rater, kind=Kind.REAL, state__in=HAD)
    clips = real_clips(study, language).alias(filled=F("taken") - F("extra_ratings")).filter(filled__lt=places)
    return clips.exclude(pk__in=had.values("clip")).exclude(pk__in=reported_clips())


@transaction.atomic
def recount(study: Study) -> None:
    """Work out afresh how many places of each clip are taken. Call it after excluding or restoring a rater."""
    lock_study(study)
    _recount(Clip.objects.filter(study=study, kind=Kind.REAL))


@transaction.atomic
def return_assignments(rater: Rater) -> None:
    """Put the clips that a rater holds but has not rated back in the pool."""
    for study in Study.objects.filter(challenge=rater.challenge_id):
        lock_study(study)
    return_to_pool(Assignment.objects.filter(rater=rater))


def return_abandoned(study: Study, but_for: Rater) -> None:
    """Return the clips of raters who have been away too long, except those of `but_for`."""
    which = {"study": study, "cutoff": timezone.now() - ABANDONED_AFTER, "but_for": but_for}
    if _abandoned(**which):
        with transaction.atomic():
            lock_study(study)
            return_to_pool(Assignment.objects.filter(pk__in=[pk for (pk,) in _abandoned(**which)]))


def return_to_pool(assignments: QuerySet[Assignment]) -> None:
    """Return those of the assignments that are open. The caller holds the study's lock."""
    unrated = assignments.filter(state=Assignment.State.OPEN)
    clips = list(unrated.values_list("clip", flat=True))
    if clips:
        unrated.update(state=Assignment.State.RETURNED)
        recount_clips(clips)


def recount_clips(clips: list[int]) -> None:
    _recount(Clip.objects.filter(pk__in=clips, kind=Kind.REAL))


def _recount(clips: QuerySet[Clip]) -> None:
    holders = Assignment.objects.filter(clip=OuterRef("pk"), kind=Kind.REAL, state__in=HOLDING)
    counted = holders.exclude(rater__state=Rater.State.EXCLUDED).values("clip").annotate(count=Count("pk"))
    clips.update(taken=Coalesce(Subquery(counted.values("count")), 0))
