"""A judge's means corrected by people, with the regression estimator. docs/statistics.md has the formulas."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from scoring.maths.calibration.clips import Clip, Value
from scoring.maths.intervals import CONFIDENCE, Floats, Ids, number, t_quantile

# A few clips on which judge and people happen to agree do not show that they always do. So a system's residuals are
# taken to vary at least this much, as a share of the variance over all systems.
LEAST_VARIANCE = 0.5
ATYPICAL_RATE = 0.01  # how often a random sample may be called into doubt
NO_SPREAD = 1e-12


@dataclass(frozen=True)
class CorrectedScore:
    """What people would have given one system on all the replies that the judge scored."""

    system: str
    estimate: float | None  # None with no rated clip
    low: float | None  # None with fewer than two
    high: float | None
    clips: int  # that people rated
    judged: int
    judge_mean: float  # on all of them
    sample_mean: float | None  # the people's
    slope: float
    narrowed: float | None  # by what share the interval is narrower than that of the people's ratings alone
    atypical: bool  # whether the judge's scores show that the rated clips were not drawn at random


@dataclass(frozen=True)
class Replies:
    """One system's judged replies."""

    items: list[str]
    judge: Floats
    people: Floats  # each clip's mean rating, or NaN where nobody rated it

    @cached_property
    def rated(self) -> NDArray[np.bool_]:
        return ~np.isnan(self.people)

    @cached_property
    def clips(self) -> int:
        return int(self.rated.sum())

    def centred(self) -> tuple[Floats, Floats]:
        """The judge's scores and the people's on the sample, each less its mean."""
        judge, people = self.judge[self.rated], self.people[self.rated]
        return judge - judge.mean(), people - people.mean()


def gather_replies(clips: Iterable[Clip], judge: str) -> dict[str, Replies]:
    """A label is 1 if it is the wanted one, and else 0. Labels of which none is wanted have no mean."""

    def worth(score: Value, clip: Clip) -> float:
        return float(score == clip.wanted) if isinstance(score, str) else score

    rows: dict[str, list[tuple[str, float, float]]] = defaultdict(list)
    for clip in clips:
        score = clip.judges[judge][0]
        if clip.wanted is not None or not isinstance(score, str):
            given = [worth(each, clip) for each in clip.people.values()]
            rows[clip.system].append(
                (clip.item, worth(score, clip), math.fsum(given) / len(given) if given else np.nan)
            )
    replies = {}
    for system, own in rows.items():
        items, judged, people = zip(*own, strict=True)
        replies[system] = Replies(list(items), np.array(judged, dtype=float), np.array(people, dtype=float))
    return replies


class Regression:
    """People's clip means on one judge's scores, with one slope for all systems and a level for each."""

    def __init__(self, systems: Mapping[str, Replies]) -> None:
        self.systems = systems
        samples = [each.centred() for each in systems.values() if each.clips]
        freedom = sum(len(judge) - 1 for judge, _ in samples)
        self._squares = sum(float(judge @ judge) for judge, _ in samples)
        self._fitted = self._squares > NO_SPREAD and freedom > 1
        self.slope = sum(float(judge @ people) for judge, people in samples) / self._squares if self._fitted else 0.0
        self._spent = freedom / (freedom - 1) if self._fitted else 1  # the slope takes one degree of freedom
        unexplained = sum(float(np.sum((people - self.slope * judge) ** 2)) for judge, people in samples)
        self._pooled_variance = unexplained / freedom if freedom else 0.0

    def scores(self, scale: tuple[float, float]) -> list[CorrectedScore]:
        return [self._score(system, scale) for system in sorted(self.systems)]

    def predictions(self, system: str) -> Floats:
        """What people would give each reply, going by the judge. Their mean is the estimate."""
        own = self.systems[system]
        levels: Floats = own.people[own.rated].mean() + self.slope * (own.judge - own.judge[own.rated].mean())
        return levels

    def stand_ins(self, system: str, strata: Ids, pooled: int = 1) -> Floats:
        """A value for each reply, whose plain mean and interval over items are those of the corrected score.

        An aggregator can thus weigh, pair and resample corrected scores as it does any others. Each is the reply's
        prediction, and on the sample also its residual, weighted to stand for the replies that nobody rated.
        `pooled` is the number of such samples that a figure will average, such as one for each language.
        """
        own = self.systems[system]
        judged, clips = len(own.judge), own.clips
        residuals, widening = np.zeros((2, judged))
        residuals[own.rated] = pattern = self._residuals(own) * judged / clips
        if clips > 1:
            # The aggregator counts every reply as an observation, so it takes a small sample for surer than it is.
            caution = _reach(pooled * clips) / _reach(pooled * judged)
            wanted = self._sampling_variance(own) * caution**2 * judged * (judged - 1)
            if pattern @ pattern < NO_SPREAD:
                pattern = np.resize([0.0, 1.0], clips) - clips // 2 / clips
            widening[own.rated] = pattern * math.sqrt(wanted / (pattern @ pattern)) - residuals[own.rated]
            widening -= (np.bincount(strata, widening) / np.bincount(strata))[strata]  # It must move no mean.
        return np.asarray(self.predictions(system) + residuals + widening, dtype=np.float64)

    @cached_property
    def atypical(self) -> set[str]:
        """The systems whose sample the judge scored higher, lower or more extremely than a random one, beyond chance.

        Clips that were chosen by what people thought of them leave no such trace.
        """
        partly = {system: own for system, own in self.systems.items() if 0 < own.clips < len(own.judge)}
        limit = NormalDist().inv_cdf(1 - ATYPICAL_RATE / (4 * (len(partly) + 1)))
        if partly and _imbalance(list(partly.values())) > limit:
            return set(partly)
        return {system for system, own in partly.items() if _imbalance([own]) > limit}

    def _score(self, system: str, scale: tuple[float, float]) -> CorrectedScore:
        own = self.systems[system]
        estimate = low = high = sample_mean = narrowed = None
        if own.clips:
            mean, sample = float(self.predictions(system).mean()), own.people[own.rated]
            estimate, sample_mean = _within(mean, scale), float(sample.mean())
            if own.clips > 1:
                error = math.sqrt(self._sampling_variance(own) + self.slope**2 * _variance_of_mean(own.judge))
                low, high = (_within(mean + side * _reach(own.clips) * error, scale) for side in (-1, 1))
                alone = _variance_of_mean(sample)
                narrowed = 1 - error / math.sqrt(alone) if alone > NO_SPREAD else None
        counts = own.clips, len(own.judge)
        means = float(own.judge.mean()), sample_mean
        return CorrectedScore(
            system, estimate, low, high, *counts, *means, self.slope, narrowed, system in self.atypical
        )

    def _residuals(self, own: Replies) -> Floats:
        judge, people = own.centred()
        return people - self.slope * judge

    def _sampling_variance(self, own: Replies) -> float:
        """That of the residuals' mean, and of the slope over the distance from the sample to all replies."""
        variance = max(float(self._residuals(own).var(ddof=1)), LEAST_VARIANCE * self._pooled_variance) * self._spent
        distance = float(own.judge.mean() - own.judge[own.rated].mean())
        return variance * (1 / own.clips + (distance**2 / self._squares if self._fitted else 0))


def _imbalance(systems: list[Replies]) -> float:
    """How many standard errors the samples lie from the other replies, in the judge's scores or in their spread."""
    items = number([item for own in systems for item in own.items])
    chosen = np.concatenate([own.rated - own.rated.mean() for own in systems])
    chance = np.concatenate([np.full(len(own.judge), own.rated.var(ddof=1)) for own in systems])
    levels = [own.judge - own.judge.mean() for own in systems]
    distances = [0.0]
    for trait in np.concatenate(levels), np.concatenate([abs(each) - abs(each).mean() for each in levels]):
        # Systems that are sampled on the same items err together.
        by_item = np.bincount(items, chosen * trait)
        variance = max(float(by_item @ by_item), float(chance @ trait**2))
        if variance > NO_SPREAD:
            distances.append(abs(float(by_item.sum())) / math.sqrt(variance))
    return max(distances)


def _variance_of_mean(values: Floats) -> float:
    return float(values.var(ddof=1)) / len(values)


def _reach(count: int) -> float:
    return t_quantile((1 + CONFIDENCE) / 2, count - 1)


def _within(value: float, scale: tuple[float, float]) -> float:
    return min(max(value, scale[0]), scale[1])
