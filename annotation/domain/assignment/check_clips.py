"""Finding or making the clips that test a rater: practice, gold, traps and repeats."""

from random import Random

from django.db.models import Q, QuerySet

from annotation.domain.assignment.pool import handed_to, real_clips, reported_clips
from annotation.domain.blinding.audio_jobs import queue_check_audio
from annotation.domain.blinding.cards import present_clip, reply_sound
from annotation.domain.blinding.sounds import Sound
from annotation.domain.effects import MAX_BEEPS, beeps_fit
from annotation.domain.prepared import Param, Prepared
from annotation.domain.questions import numbers_of, scale_of
from annotation.domain.sides import copy_sides
from annotation.models import Assignment, Clip, Damage, Kind, ProblemReport, Rater, Study
from challenge.protocol import Dimension

# A clip comes back only after this many others, by when its first answers are forgotten.
REPEAT_GAP = 8
_TRIES = 5

_ready_checks = Prepared[Clip](
    lambda: _unseen(Param("kind")).exclude(item=Param("avoid_item")).order_by("damage", "position")[:1]
)
_practice_clips = Prepared[Clip](lambda: _unseen(Kind.PRACTICE).order_by("pk")[:1])
_earlier_clips = Prepared[tuple[int, int]](
    lambda: (
        handed_to(Param("study"), Param("rater"))
        .filter(kind=Kind.REAL, clip__state=Clip.State.ACTIVE)
        .exclude(state=Assignment.State.REPORTED)
        .order_by("-handed_at", "-pk")
        .values_list("clip", "clip__item")[REPEAT_GAP:]
    )
)
_repeated_clips = Prepared[tuple[int]](
    lambda: handed_to(Param("study"), Param("rater")).filter(kind=Kind.REPEAT).values_list("clip")
)
_reported_clips = Prepared[tuple[int]](reported_clips)


def next_practice_clip(study: Study, rater: Rater) -> Clip | None:
    return _practice_clips.first(study=study, rater=rater, language=rater.language)


def find_check(study: Study, rater: Rater, kind: str, avoid_item: int | None, rng: Random) -> Clip | None:
    """Finds or makes a check of this kind, preferring the organizer's own gold. None if there is no material."""
    if kind == Kind.REPEAT:
        return find_repeat(study, rater, avoid_item, rng)
    ready = _ready_checks.first(
        study=study, rater=rater, language=rater.language, kind=kind, avoid_item=avoid_item or 0
    )
    return ready or make_check(study, rater.language, kind, avoid_item, rng, rater)


def make_check(
    study: Study, language: str, kind: str, avoid_item: int | None, rng: Random, rater: Rater | None = None
) -> Clip | None:
    """Save a new gold clip or trap, made from a real reply chosen at random among those `rater` has not reported.

    In a trial it is the lead that is altered. A damaged one deserves the worst answer, and a trap asks for the best.
    """
    asked = [scale_of(study, key) for key in study.dimensions]
    if kind == Kind.GOLD and not any(_falls_with_sound(each) or _falls_with_words(each) for each in asked):
        return None
    used = Clip.objects.filter(study=study, kind=kind).values("response")
    sources = real_clips(study, language).exclude(item=avoid_item).exclude(response__in=used)
    candidates = sorted(sources.exclude(pk__in=_withheld_from(rater)).values_list("pk", flat=True))
    for candidate in rng.sample(candidates, min(_TRIES, len(candidates))):
        source = Clip.objects.select_related("item", "response").get(pk=candidate)
        check = _damaged_copy(study, source, rng) if kind == Kind.GOLD else _trap_copy(study, source, rng)
        if check is not None:
            check.save()
            copy_sides(source, check)
            queue_check_audio(study, check)
            return check
    return None


def find_repeat(study: Study, rater: Rater, avoid_item: int | None, rng: Random) -> Clip | None:
    rows = _earlier_clips(study=study, rater=rater)
    unfit = {clip for (clip,) in _repeated_clips(study=study, rater=rater) + _reported_clips()}
    candidates = [clip for clip, item in rows if clip not in unfit and item != avoid_item]
    return Clip.objects.get(pk=rng.choice(candidates)) if candidates else None


def _unseen(kind: str | Param) -> QuerySet[Clip]:
    study, rater, language = Param("study"), Param("rater"), Param("language")
    seen = handed_to(study, rater).filter(kind=kind)
    clips = Clip.objects.filter(study=study, language=language, kind=kind, state=Clip.State.ACTIVE)
    # A reply that names its system does so in every copy. An example clip may be an excluded reply on purpose.
    reported = Clip.objects.filter(study=study, pk__in=_withheld_from(rater)).values("response")
    excluded = Clip.objects.filter(study=study, kind=Kind.REAL, state=Clip.State.EXCLUDED).values("response")
    made_from_excluded = Q(response__in=excluded) & (Q(kind=Kind.TRAP) | ~Q(damage=""))
    return clips.exclude(pk__in=seen.values("clip")).exclude(response__in=reported).exclude(made_from_excluded)


def _withheld_from(rater: Rater | Param | None) -> QuerySet[ProblemReport, int]:
    """Ids of the clips that wait for a decision, and of those that this rater has ever reported."""
    reports = ProblemReport.objects.filter(Q(state=ProblemReport.State.OPEN) | Q(assignment__rater=rater))
    return reports.values_list("assignment__clip", flat=True)


def _falls_with_sound(dimension: Dimension) -> bool:
    return dimension.low_when_damaged and not dimension.is_labels


def _falls_with_words(dimension: Dimension) -> bool:
    is_overall = dimension.scored_by == "side-by-side" and not dimension.needs
    return (dimension.needs == ["text"] or is_overall) and not dimension.is_labels


def _sound_of(study: Study, source: Clip) -> Sound | None:
    """A trial is heard only if all of its clips can be."""
    is_read = source.lineup and present_clip(study, source, names=()).sides[0].sound is None
    return None if is_read else reply_sound(study, source)


def _damaged_copy(study: Study, source: Clip, rng: Random) -> Clip | None:
    if _sound_of(study, source) is None:
        damage, falls = Damage.SCRAMBLED, _falls_with_words
    else:
        damage, falls = rng.choice([Damage.STUTTER, Damage.DROPOUTS]), _falls_with_sound
    scales = [dimension for dimension in _dimensions(study, source) if falls(dimension)]
    if not scales:
        return None
    check = _copy(source, Kind.GOLD, rng)
    check.damage = damage
    check.expected = {dimension.key: min(dimension.values) for dimension in scales}
    return check


def _trap_copy(study: Study, source: Clip, rng: Random) -> Clip | None:
    """The trap names a number, which must be an option of every question."""
    if source.lineup:
        return _trial_trap(study, source, rng)
    options = {
        dimension.key: {number: value for value, number in numbers_of(dimension).items()}
        for dimension in _dimensions(study, source)
    }
    sound = reply_sound(study, source)
    answers = [
        answer
        for answer in range(1, MAX_BEEPS + 1)
        if all(str(answer) in each for each in options.values()) and (not sound or beeps_fit(answer, sound.seconds))
    ]
    if not answers:
        return None
    check = _copy(source, Kind.TRAP, rng)
    check.trap_answer = rng.choice(answers)
    check.expected = {key: each[str(check.trap_answer)] for key, each in options.items()}
    return check


def _trial_trap(study: Study, source: Clip, rng: Random) -> Clip | None:
    sound = _sound_of(study, source)
    counts = [count for count in range(1, MAX_BEEPS + 1) if not sound or beeps_fit(count, sound.seconds)]
    if not counts:
        return None
    check = _copy(source, Kind.TRAP, rng)
    check.trap_answer = min(counts[-1], 3)
    check.expected = {dimension.key: max(dimension.values) for dimension in _dimensions(study, source)}
    return check


def _dimensions(study: Study, clip: Clip) -> list[Dimension]:
    return [scale_of(study, key) for key in clip.dimensions]


def _copy(source: Clip, kind: str, rng: Random) -> Clip:
    copied = ("study_id", "response_id", "team_id", "item_id", "language", "lineup", "place")
    same = {name: getattr(source, name) for name in copied}
    return Clip(**same, kind=kind, dimensions=source.dimensions, position=rng.random())
