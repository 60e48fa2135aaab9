"""Choosing the clips that people will audit."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

from scoring.maths.calibration.clips import Value


@dataclass(frozen=True)
class Candidate:
    key: int
    team: str
    language: str
    task: str
    judged: tuple[Value, ...]


def draw_stratified(candidates: Sequence[Candidate], per_team: int, seed: int) -> list[int]:
    """`per_team` clips of each team, shared evenly among its languages, and within those spread over judge scores.

    Each score gets its share of the sample, no more, so plain means of the sample are unbiased and need no weights.
    """
    strata: dict[str, dict[str, list[Candidate]]] = defaultdict(lambda: defaultdict(list))
    for candidate in candidates:
        strata[candidate.team][candidate.language].append(candidate)
    dice, chosen = Random(seed), []
    for team in sorted(strata):
        # The smallest language goes first, so that what it cannot fill passes to the others.
        languages = sorted(strata[team].values(), key=lambda clips: (len(clips), clips[0].language))
        wanted = per_team
        for position, clips in enumerate(languages):
            count = min(len(clips), wanted // (len(languages) - position))
            chosen += _evenly_spaced(clips, count, dice)
            wanted -= count
    return chosen


def _evenly_spaced(clips: list[Candidate], count: int, dice: Random) -> list[int]:
    dice.shuffle(clips)
    clips.sort(key=lambda clip: (clip.judged, clip.task))
    start = dice.randrange(len(clips))
    return [clips[(start + step * len(clips)) // count].key for step in range(count)]
