"""Decisions about single clips. The log names a clip by its number, which tells no team."""

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from annotation.domain.assignment.pool import fresh_raters, lock_study, return_to_pool
from annotation.domain.panel.raters import require_reason
from annotation.domain.sides import Answers
from annotation.domain.studies import mark_example_clip, sync_clips
from annotation.models import Clip, Crowd, Exclusion, Kind, ProblemReport, Study
from challenge.common.problems import InputError, Message
from challenge.models import User
from challenge.models.log import log_action

MORE_RATINGS = 2


@transaction.atomic
def ask_for_more(clip: Clip, count: int = MORE_RATINGS, *, by: User | None) -> int:
    """Returns how many more ratings the clip will get: fewer than `count` if few raters have yet to hear it."""
    study = clip.study
    if clip.kind != Kind.REAL or clip.state != Clip.State.ACTIVE:
        raise InputError("This clip is not being rated.")
    if study.is_side_by_side:
        raise InputError("The number of answers in a side-by-side test is fixed beforehand.")
    lock_study(study)
    clip.refresh_from_db(fields=["taken", "extra_ratings"])
    fresh_ears = fresh_raters(clip).count()
    wanted = max((study.ratings_per_clip or 0) + clip.extra_ratings, clip.taken)
    more = count if takes_newcomers(study) else min(count, fresh_ears - (wanted - clip.taken))
    if study.ratings_per_clip is None or more < 1:
        raise InputError("Every active rater has rated this clip or is due to. Invite another rater first.")
    clip.extra_ratings = wanted + more - study.ratings_per_clip
    clip.save(update_fields=["extra_ratings"])
    message = Message("Asked for %(count)s more ratings of clip %(clip)s.", count=more, clip=clip.pk)
    log_action(study.challenge, by, "clip.more", message)
    return more


@transaction.atomic
def requeue_clip(clip: Clip, reason: str, *, by: User | None) -> None:
    """Dismisses the reports on a clip. It is handed out again, but not to the raters who reported it."""
    reason = require_reason(reason)
    if not _resolve_reports(clip, ProblemReport.State.REQUEUED, reason, by):
        raise InputError("No report about this clip is waiting.")
    log_action(clip.study.challenge, by, "clip.requeued", Message("Requeued clip %(clip)s.", clip=clip.pk), reason)


@transaction.atomic
def exclude_clip(clip: Clip, reason: str, *, by: User | None) -> None:
    """Nobody gets the clip again, and its ratings leave the scores but are kept."""
    reason = require_reason(reason)
    if not _withdraw(clip):
        raise InputError("This clip is excluded already.")
    _resolve_reports(clip, ProblemReport.State.EXCLUDED, reason, by)
    Exclusion.objects.create(challenge=clip.study.challenge, clip=clip, reason=reason, author=by)
    _sync_side_by_side(clip.study)
    log_action(clip.study.challenge, by, "clip.excluded", Message("Excluded clip %(clip)s.", clip=clip.pk), reason)


@transaction.atomic
def restore_clip(clip: Clip, reason: str, *, by: User | None) -> int:
    """Undoes an exclusion. The reports that it had settled wait for a decision again; returns how many."""
    reason = require_reason(reason)
    lock_study(clip.study)
    if not clip.exclusions.filter(lifted_at=None).update(lifted_at=timezone.now(), lifted_by=by, lifted_reason=reason):
        raise InputError("This clip is not excluded.")
    settled = ProblemReport.objects.filter(assignment__clip=clip, state=ProblemReport.State.EXCLUDED)
    reopened = settled.update(state=ProblemReport.State.OPEN, reason="", resolved_by=None, resolved_at=None)
    _with_sides(clip).update(state=Clip.State.ACTIVE)
    sync_clips(clip.study)  # Its reply may have been replaced meanwhile.
    _sync_side_by_side(clip.study)
    clip.refresh_from_db(fields=["state"])
    log_action(clip.study.challenge, by, "clip.restored", Message("Restored clip %(clip)s.", clip=clip.pk), reason)
    return reopened


@transaction.atomic
def add_example_clip(clip: Clip, expected: Answers, feedback: str, kind: str, *, by: User | None) -> Clip:
    example = mark_example_clip(clip, expected, feedback, kind, by)
    log_action(clip.study.challenge, by, "anchor.marked", Message("Marked clip %(clip)s as an anchor.", clip=clip.pk))
    return example


@transaction.atomic
def remove_example_clip(clip: Clip, *, by: User | None) -> None:
    """Withdraws an example clip. Missing its answer no longer counts against any rater."""
    if clip.kind not in (Kind.PRACTICE, Kind.GOLD) or not _withdraw(clip):
        raise InputError("This clip is not an anchor.")
    log_action(clip.study.challenge, by, "anchor.removed", Message("Removed the anchor %(clip)s.", clip=clip.pk))


def example_clips_of(study: Study) -> QuerySet[Clip]:
    return only_example_clips(study.clips.all())


def only_example_clips(clips: QuerySet[Clip]) -> QuerySet[Clip]:
    """Those that an organizer marked. Generated gold clips are not among them."""
    marked = clips.filter(kind__in=(Kind.PRACTICE, Kind.GOLD), damage="", state=Clip.State.ACTIVE)
    return marked.order_by("language", "-kind", "pk")


def reported_clips_of(study: Study) -> QuerySet[Clip]:
    """Every clip that was ever reported or excluded, those that wait for a decision first."""
    reported = ProblemReport.objects.filter(assignment__study=study)
    waiting = reported.filter(assignment__clip=OuterRef("pk"), state=ProblemReport.State.OPEN)
    excluded = Exclusion.objects.filter(clip__study=study).values("clip")
    clips = study.clips.filter(Q(pk__in=reported.values("assignment__clip")) | Q(pk__in=excluded))
    return clips.annotate(is_waiting=Exists(waiting)).order_by("-is_waiting", "position", "pk")


def is_stranded(clip: Clip) -> bool:
    """Whether the clip wants another rating, and nobody is left who could give it."""
    wants_more = clip.taken < (clip.study.ratings_per_clip or 1) + clip.extra_ratings
    is_active = clip.kind == Kind.REAL and clip.state == Clip.State.ACTIVE
    return is_active and wants_more and not fresh_raters(clip) and not takes_newcomers(clip.study)


def find_stranded(study: Study) -> list[Clip]:
    """The requeued clips that want another rating which nobody is left to give."""
    requeued = ProblemReport.objects.filter(state=ProblemReport.State.REQUEUED).values("assignment__clip")
    return list(filter(is_stranded, study.clips.filter(pk__in=requeued)))


def takes_newcomers(study: Study) -> bool:
    return Crowd.objects.filter(study=study, is_open=True).exists()


def _withdraw(clip: Clip) -> bool:
    lock_study(clip.study)
    withdrawn = _with_sides(clip).exclude(state=Clip.State.EXCLUDED).update(state=Clip.State.EXCLUDED)
    clip.state = Clip.State.EXCLUDED
    return_to_pool(clip.assignments.all())
    return bool(withdrawn)


def _with_sides(clip: Clip) -> QuerySet[Clip]:
    return Clip.objects.filter(Q(pk=clip.pk) | Q(lead=clip))


def _sync_side_by_side(study: Study) -> None:
    """A reply that the official study excludes, say for naming its team, is compared nowhere."""
    if study.purpose == Study.Purpose.OFFICIAL:
        for other in study.challenge.studies.filter(purpose=Study.Purpose.COMPARISON):
            sync_clips(other)


def _resolve_reports(clip: Clip, state: str, reason: str, by: User | None) -> int:
    waiting = ProblemReport.objects.filter(assignment__clip=clip, state=ProblemReport.State.OPEN)
    return waiting.update(state=state, reason=reason, resolved_by=by, resolved_at=timezone.now())
