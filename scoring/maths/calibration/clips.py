"""The judge audit's input: scores by people and by judges, and how they pair up on clips."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from statistics import fmean

import numpy as np

Value = float | str
MOST_LEVELS = 101


@dataclass(slots=True)
class AuditRow:
    """One score. Further rows by one judge on one clip are its repeats, in order."""

    rater: str
    system: str
    item: str
    language: str
    dimension: str
    score: Value
    kind: str  # "human" or "judge"
    length: int | None = None  # of the reply, in characters
    wanted: str | None = None  # the label that counts as a success, where labels have no order


@dataclass(slots=True)
class Clip:
    system: str
    item: str
    language: str
    length: int | None = None
    wanted: str | None = None
    people: dict[str, Value] = field(default_factory=dict)
    judges: dict[str, list[Value]] = field(default_factory=dict)


@dataclass(slots=True)
class Pair:
    """A clip that one judge and at least one person scored on an ordered scale."""

    clip: Clip
    judge: float
    people: dict[str, float]
    human: float = field(init=False)

    def __post_init__(self) -> None:
        self.human = sum(self.people.values()) / len(self.people)


def gather_clips(rows: Iterable[AuditRow]) -> dict[str, list[Clip]]:
    """Clips by dimension, in an order that does not depend on the order of the rows."""
    clips: dict[tuple[str, str, str, str], Clip] = {}
    by_person: dict[tuple[tuple[str, str, str, str], str], list[Value]] = defaultdict(list)
    for row in rows:
        key = (row.dimension, row.language, row.system, row.item)
        clip = clips.get(key)
        if clip is None:
            clip = clips[key] = Clip(row.system, row.item, row.language, row.length, row.wanted)
        if row.kind == "judge":
            clip.judges.setdefault(row.rater, []).append(row.score)
        else:
            by_person[key, row.rater].append(row.score)
    for (key, rater), scores in by_person.items():
        single = len(scores) == 1 or isinstance(scores[-1], str)
        clips[key].people[rater] = scores[-1] if single else fmean(map(float, scores))
    by_dimension: dict[str, list[Clip]] = defaultdict(list)
    for key in sorted(clips):
        by_dimension[key[0]].append(clips[key])
    return by_dimension


def pair_scores(clips: Iterable[Clip], judge: str) -> list[Pair]:
    return [
        Pair(clip, float(clip.judges[judge][0]), {rater: float(score) for rater, score in clip.people.items()})
        for clip in clips
        if clip.people and judge in clip.judges
    ]


def pair_successes(clips: Iterable[Clip], judge: str) -> list[Pair]:
    """Labels as 1 for the wanted one and 0 for any other, so that they can be averaged by team."""
    return [
        Pair(
            clip,
            float(clip.judges[judge][0] == clip.wanted),
            {rater: float(label == clip.wanted) for rater, label in clip.people.items()},
        )
        for clip in clips
        if clip.people and judge in clip.judges and clip.wanted is not None
    ]


def majority(labels: Iterable[Value]) -> Value | None:
    """The commonest label, or None when two share the lead."""
    leaders = Counter(labels).most_common(2)
    if not leaders or (len(leaders) == 2 and leaders[0][1] == leaders[1][1]):
        return None
    return leaders[0][0]


def infer_levels(clips: Sequence[Clip]) -> list[Value]:
    """A table does not state its scale: take whole steps over its range, or half steps where people used them."""
    people = {score for clip in clips for score in clip.people.values()}
    seen = people | {score for clip in clips for scores in clip.judges.values() for score in scores}
    if any(isinstance(score, str) for score in seen):
        return sorted(map(str, seen))
    numbers = [float(score) for score in seen]
    low, high = math.floor(min(numbers)), math.ceil(max(numbers))
    halves = any(float(score) % 1 == 0.5 for score in people)
    count = min((high - low) * (2 if halves else 1) + 1, MOST_LEVELS)
    return list(np.linspace(low, high, count).tolist())
