"""Fills a study with the work of simulated raters, for the demo and the benchmarks."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from random import Random

import numpy as np
from django.db import transaction
from django.utils import timezone

from annotation.domain.assignment.check_clips import REPEAT_GAP, make_check
from annotation.domain.assignment.pool import HOLDING, real_clips
from annotation.domain.rating.texts import consent_text
from annotation.domain.ratings import NewRating, record_ratings
from annotation.maths.simulation import Habit, SimulatedRater
from annotation.models import Clip, Kind, Rater, Source, Study
from challenge.models import Response
from challenge.protocol.schema import Score

# A reply's true quality on a dimension: a number on its scale, which may be fractional, or one of its labels.
Quality = Callable[[Response, str], Score]

CAREFUL_PANEL = (Habit.HONEST, Habit.STRICT, Habit.HONEST, Habit.LENIENT, Habit.HONEST)
SLIP_CHANCE = 0.03  # The chance that a careful rater misses a trap.
WRONG_LABEL_CHANCE = 0.12
READING_SECONDS = 6.0  # Stands in for the length of a reply that has no audio.
CLIPS_PER_BATCH = 10_000


@dataclass
class _Desk:
    """One rater and the clips that they are to rate, in order."""

    rater: Rater
    manner: SimulatedRater
    work: list[tuple[Clip, str]] = field(default_factory=list)


@transaction.atomic
def simulate_raters(
    study: Study,
    quality: Quality,
    habits: Sequence[Habit] | Mapping[str, Sequence[Habit]] = CAREFUL_PANEL,
    *,
    unrated: float = 0.0,
    seed: int = 0,
) -> list[Rater]:
    """Rate the study up to this moment, with one rater for each habit (for all languages, or by language).

    `unrated` is the share of the missing ratings to leave open; no clip goes without while another has two.
    A second call uses the same raters and goes on where the first stopped. A study not yet open is opened.
    """
    raters: list[Rater] = []
    ratings: list[NewRating] = []
    for number, language in enumerate(study.challenge.protocol.languages):
        if not real_clips(study, language).exists():
            continue
        own_habits = habits.get(language, ()) if isinstance(habits, Mapping) else habits
        rng = np.random.default_rng([seed, number])
        desks = [
            _Desk(_seat_rater(study, language, place, rng), SimulatedRater.draw(habit, rng))
            for place, habit in enumerate(own_habits, start=1)
        ]
        _deal(study, language, desks, unrated, rng)
        for desk in desks:
            _add_checks(study, desk, Random(int(rng.integers(2**32))))
            ratings += _rate(study, desk, quality, rng)
        raters += [desk.rater for desk in desks]

    for start in range(0, len(ratings), CLIPS_PER_BATCH):
        record_ratings(study, ratings[start : start + CLIPS_PER_BATCH], Source.SIMULATION)
    if study.state == Study.State.DRAFT and ratings:
        study.state, study.opened_at = Study.State.OPEN, min(new.rated_at for new in ratings if new.rated_at)
        study.save(update_fields=["state", "opened_at"])
    return raters


def _seat_rater(study: Study, language: str, place: int, rng: np.random.Generator) -> Rater:
    """Adds a rater whose name says that they are simulated, but does not give away their habit."""
    now = timezone.now()
    name = f"模拟评分员 {place}" if language == "zh" else f"Simulated rater {place}"
    profile = {
        "education": str(rng.choice(["bachelor", "postgraduate"])),
        "experience": str(rng.choice(["none", "some", "expert"])),
        "proficiency": str(rng.choice(["native", "fluent"], p=[0.8, 0.2])),
    }
    done = {"consented_at": now, "consented_to": consent_text(study, language), "headphones_passed_at": now}
    rater, _ = study.challenge.raters.get_or_create(
        name=name, language=language, simulated=True, defaults=profile | done
    )
    return rater


def _deal(study: Study, language: str, desks: list[_Desk], unrated: float, rng: np.random.Generator) -> None:
    """Give each clip to the raters with the least to do, dialogue by dialogue."""
    clips = list(
        real_clips(study, language).select_related("response__team", "response__item").order_by("item", "team")
    )
    turn_of = {item: rng.random() for item in dict.fromkeys(clip.item_id for clip in clips)}
    clips.sort(key=lambda clip: (turn_of[clip.item_id], rng.random()))
    holders: dict[int, set[int]] = defaultdict(set)
    for clip_id, rater_id in study.assignments.filter(kind=Kind.REAL, state__in=HOLDING).values_list("clip", "rater"):
        holders[clip_id].add(rater_id)

    per_clip = study.ratings_per_clip or len(desks)
    places = [(nth, clip.pk) for clip in clips for nth in range(clip.taken, per_clip + clip.extra_ratings)]
    places.sort(key=lambda place: place[0])
    to_fill = Counter(clip_id for _, clip_id in places[: round(len(places) * (1 - unrated))])
    active = [desk for desk in desks if desk.rater.state == Rater.State.ACTIVE]
    for clip in clips:
        free = [desk for desk in active if desk.rater.pk not in holders[clip.pk]]
        free.sort(key=lambda desk: len(desk.work) + 2 * rng.random())
        for desk in free[: to_fill[clip.pk]]:
            desk.work.append((clip, Kind.REAL))


def _add_checks(study: Study, desk: _Desk, rng: Random) -> None:
    real = [clip for clip, _ in desk.work]
    for kind, percent in ((Kind.GOLD, study.gold_percent), (Kind.TRAP, study.trap_percent)):
        for clip in _check_clips(study, desk.rater, kind, round(len(real) * percent / 100), rng):
            desk.work.insert(rng.randrange(len(desk.work)), (clip, kind))
    early = real[:-REPEAT_GAP]
    for clip in rng.sample(early, min(len(early), round(len(real) * study.repeat_percent / 100))):
        heard_at = desk.work.index((clip, Kind.REAL))
        desk.work.insert(rng.randint(heard_at + REPEAT_GAP, len(desk.work)), (clip, Kind.REPEAT))


def _check_clips(study: Study, rater: Rater, kind: str, count: int, rng: Random) -> list[Clip]:
    """Makes the check clips as for real raters, and shares them among the panel."""
    seen = study.assignments.filter(rater=rater, kind=kind).values("clip")
    ready = study.clips.filter(language=rater.language, kind=kind, state=Clip.State.ACTIVE).exclude(pk__in=seen)
    for _ in range(count - ready.count()):
        make_check(study, rater.language, kind, None, rng)
    return list(ready.select_related("response__team", "response__item").order_by("pk")[:count])


def _rate(study: Study, desk: _Desk, quality: Quality, rng: np.random.Generator) -> Iterator[NewRating]:
    """Works backwards from now, so that the last rating has only just been made."""
    scores = _score(study, desk, quality, rng)
    moment = timezone.now()
    careless = desk.manner.habit.is_careless
    for (clip, kind), given in zip(reversed(desk.work), reversed(scores), strict=True):
        length = max((sound["seconds"] for sound in clip.response.audio.values()), default=READING_SECONDS)
        listened = length * (1 if careless else rng.choice([1, 2], p=[0.75, 0.25]))
        spent = listened + rng.lognormal(np.log(2 if careless else 12), 0.4)
        yield NewRating(desk.rater, clip, given, kind, moment, round(float(listened), 1), round(float(spent), 1))
        moment -= timedelta(seconds=float(length + rng.uniform(15, 25)) if careless else float(spent) + 4)


def _score(study: Study, desk: _Desk, quality: Quality, rng: np.random.Generator) -> list[dict[str, Score]]:
    scores: list[dict[str, Score]] = [{} for _ in desk.work]
    careless = desk.manner.habit.is_careless
    for dimension in map(study.challenge.protocol.dimension, study.dimensions):
        key, levels = dimension.key, dimension.values
        asked = [(place, clip) for place, (clip, _) in enumerate(desk.work) if key in clip.dimensions]
        truths = [clip.expected[key] if key in clip.expected else quality(clip.response, key) for _, clip in asked]
        if dimension.is_labels:
            guessing = rng.random(len(asked)) < (1 if careless else WRONG_LABEL_CHANCE)
            given = np.where(guessing, rng.choice(levels, len(asked)), truths)
        else:
            # A damaged copy sounds worse than the worst real reply, so even a lenient rater gives it the least.
            damaged = np.array([bool(clip.damage) for _, clip in asked], dtype=float)
            given = desk.manner.score(np.array(truths, dtype=float) - damaged, levels, rng)
        for (place, clip), score in zip(asked, given.tolist(), strict=True):
            obeys = clip.kind == Kind.TRAP and not careless and rng.random() > SLIP_CHANCE
            scores[place][key] = clip.expected[key] if obeys else score
    return scores
