"""Simulated raters, for the demo, the benchmarks and the tests of screening."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from annotation.maths.agreement import nearest_level
from annotation.maths.groups import Floats
from annotation.maths.peers import Scores

# Standard deviations on a five-point scale, from the listeners of VCC2020 on its eight best systems.
TEAM_SD = 0.24
ITEM_SD = 0.17
CLIP_SD = 0.09
BIAS_SD = 0.47
TASTE_SD = 0.13  # One rater's liking for one team.
NOISE_SD = 0.60

STRONG_BIAS = 0.9
NOISE_SPREAD = 0.15  # Some honest raters are steadier than others: the standard deviation of their log noise.


class Habit(StrEnum):
    HONEST = "honest"
    STRICT = "strict"
    LENIENT = "lenient"
    RANDOM = "random"
    CONSTANT = "constant"
    REVERSED = "reversed"

    @property
    def is_careless(self) -> bool:
        return self in (Habit.RANDOM, Habit.CONSTANT, Habit.REVERSED)


@dataclass(frozen=True)
class SimulatedRater:
    habit: Habit
    bias: float
    noise: float
    favourite: float  # Where on the scale, from 0 to 1, a constant rater clicks.

    @classmethod
    def draw(cls, habit: Habit, rng: np.random.Generator) -> "SimulatedRater":
        strong = {Habit.STRICT: -STRONG_BIAS, Habit.LENIENT: STRONG_BIAS}
        bias = strong.get(habit, rng.normal(0, BIAS_SD))
        return cls(habit, bias, NOISE_SD * rng.lognormal(0, NOISE_SPREAD), rng.random())

    def score(self, qualities: Floats, levels: Sequence[float], rng: np.random.Generator) -> Floats:
        """Rate clips whose true qualities are given on the same scale as `levels`."""
        scale = np.array(sorted(levels), dtype=float)
        if self.habit is Habit.RANDOM:
            return rng.choice(scale, len(qualities))
        if self.habit is Habit.CONSTANT:
            return np.full(len(qualities), scale[int(self.favourite * len(scale))])
        heard = qualities + np.ptp(scale) / 4 * rng.normal(self.bias, self.noise, len(qualities))
        return (scale[::-1] if self.habit is Habit.REVERSED else scale)[nearest_level(heard, scale)]


def simulate_panel(
    habits: Sequence[Habit],
    rng: np.random.Generator,
    *,
    ratings_each: int = 100,
    per_clip: int = 3,
    teams: int = 8,
    centre: float = 4.2,
    team_sd: float = TEAM_SD,
) -> Scores:
    """A study on a five-point scale in which the raters keep pace with each other."""
    raters = np.concatenate([rng.permutation(len(habits)) for _ in range(ratings_each)])
    clips = np.arange(len(raters)) // per_clip
    # A clip that straddles two rounds may have drawn one rater twice.
    once = np.sort(np.unique(clips * len(habits) + raters, return_index=True)[1])
    raters, clips = raters[once], clips[once]
    team_of, item_of = clips % teams, clips // teams

    qualities = (
        centre
        + rng.normal(0, team_sd, teams)[team_of]
        + rng.normal(0, ITEM_SD, item_of.max() + 1)[item_of]
        + rng.normal(0, CLIP_SD, clips.max() + 1)[clips]
        + rng.normal(0, TASTE_SD, (len(habits), teams))[raters, team_of]
    )
    values = np.empty(len(raters))
    for number, habit in enumerate(habits):
        own = raters == number
        values[own] = SimulatedRater.draw(habit, rng).score(qualities[own], range(1, 6), rng)
    return Scores(raters, clips, team_of, values, len(habits))
