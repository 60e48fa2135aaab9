"""Agreement as a study goes on."""

from dataclasses import dataclass

import numpy as np

from annotation.maths.alpha import nominal_alpha, ordinal_alpha
from annotation.maths.groups import Floats, Indices

MAX_STRETCHES = 10
MIN_CLIPS_IN_A_STRETCH = 25


@dataclass(frozen=True)
class Stretch:
    """`end` is the position of its last rating. A clip belongs to the stretch in which it was last rated."""

    end: int
    alpha: float | None
    alpha_so_far: float | None


def agreement_over_time(clips: Indices, scores: Floats, *, ordered: bool = True) -> list[Stretch]:
    """Cut ratings, oldest first, into stretches that hold equal numbers of shared clips."""
    alpha = ordinal_alpha if ordered else nominal_alpha
    last_rated = np.zeros(clips.max(initial=-1) + 1, dtype=np.intp)
    np.maximum.at(last_rated, clips, np.arange(len(clips)))
    finishes = np.sort(last_rated[np.bincount(clips) >= 2])
    count = min(MAX_STRETCHES, len(finishes) // MIN_CLIPS_IN_A_STRETCH)
    if count < 2:
        return []
    stretches = []
    for part in np.array_split(finishes, count):
        inside = (last_rated[clips] >= part[0]) & (last_rated[clips] <= part[-1])
        end = int(part[-1])
        stretches.append(Stretch(end, alpha(clips[inside], scores[inside]), alpha(clips[: end + 1], scores[: end + 1])))
    return stretches
