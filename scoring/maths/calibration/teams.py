"""Does the judge favour a team? A judge that is lenient to all, or uses a narrow range, favours nobody."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import compress
from statistics import fmean
from typing import Any

import numpy as np
import scipy  # It loads a submodule on first use, and these load slowly.
from numpy.typing import NDArray

from scoring.maths.calibration.clips import Pair

LEAST_CLIPS = 10
# Stricter than the usual 0.05, since an audit tests several dimensions and languages and this is an accusation.
FAMILY_ERROR_RATE = 0.02
LEAST_RELIABILITY = 0.25

Numbers = NDArray[np.float64]
Mask = NDArray[np.bool_]
Places = NDArray[np.intp]


@dataclass(frozen=True)
class TeamBias:
    system: str
    clips: int
    judge_mean: float
    human_mean: float
    bias: float
    relative: float | None  # this team's bias less that of the other teams that are not flagged
    low: float | None
    high: float | None
    flagged: bool


@dataclass(frozen=True)
class _Contrasts:
    """For each team, its mean less the mean of the other teams' means, with their variance pooled."""

    estimates: Numbers
    errors: Numbers
    freedom: NDArray[np.int64]

    @property
    def t(self) -> Numbers:
        return self.estimates / np.maximum(self.errors, 1e-9)


class _Samples:
    """Each team's values, summed up once, so that a contrast takes no longer for there being more clips."""

    def __init__(self, values: Numbers, teams: Iterable[Places]) -> None:
        groups = [values[places] for places in teams]
        self.counts = np.array([len(group) for group in groups], dtype=np.int64)
        self.means = np.array([group.mean() for group in groups])
        self.squares = np.array([group.var() for group in groups]) * self.counts

    def contrast(self, pool: Mask) -> _Contrasts:
        """Sets every team against those of the pool, other than itself. A team that has no others gets no meaning."""

        def of_others(values: NDArray[Any]) -> NDArray[Any]:
            return np.asarray(values[pool].sum() - values * pool)

        others = np.maximum(pool.sum() - pool, 1)
        freedom = self.counts - 1 + of_others(self.counts - 1)
        variance = (self.squares + of_others(self.squares)) / freedom
        weight = 1 / self.counts + of_others(1 / self.counts) / others**2
        return _Contrasts(self.means - of_others(self.means) / others, np.sqrt(variance * weight), freedom)


def bias_by_team(pairs: Sequence[Pair]) -> list[TeamBias]:
    if not pairs:
        return []
    by_system: dict[str, list[int]] = defaultdict(list)
    for place, pair in enumerate(pairs):
        by_system[pair.clip.system].append(place)
    teams = {name: np.array(by_system[name]) for name in sorted(by_system)}
    judge = _centre_by_language(np.array([pair.judge for pair in pairs]), pairs)
    ratings = _without_rater_bias(pairs)
    human = _centre_by_language(np.array([fmean(scores) for scores in ratings]), pairs)
    slope = _slope_within_teams(judge, human, ratings, teams.values())

    testable = {name: places for name, places in teams.items() if len(places) >= LEAST_CLIPS}
    excess = _Samples(judge - human, testable.values())
    unflagged = _leave_out_biased(excess, _Samples(judge - slope * human, testable.values()))
    contrasts = excess.contrast(unflagged)
    margins = scipy.stats.t.ppf(0.975, contrasts.freedom) * contrasts.errors
    figures = np.stack([contrasts.estimates, contrasts.estimates - margins, contrasts.estimates + margins], axis=1)
    has_others = unflagged.sum() - unflagged > 0
    intervals = dict(compress(zip(testable, figures.tolist(), strict=True), has_others))
    flagged = set(compress(testable, ~unflagged))
    results = []
    for name in teams:
        own = [pairs[place] for place in by_system[name]]
        judged, rated = fmean(pair.judge for pair in own), fmean(pair.human for pair in own)
        relative, low, high = intervals.get(name, (None, None, None))
        results.append(TeamBias(name, len(own), judged, rated, judged - rated, relative, low, high, name in flagged))
    return results


def _leave_out_biased(excess: _Samples, excess_at_own_range: _Samples) -> Mask:
    """Step down from the clearest case, so that one favoured team does not make the rest look disfavoured."""
    remaining = np.ones(len(excess.counts), dtype=bool)
    while (count := remaining.sum()) > 1:
        plain, adjusted = excess.contrast(remaining), excess_at_own_range.contrast(remaining)
        strengths = (np.minimum(abs(plain.t), abs(adjusted.t)) * (plain.t * adjusted.t > 0)).round(9)
        strongest = strengths[remaining].max()
        # Two teams mirror each other: name the one that gains.
        clearest = np.where(remaining & (strengths >= strongest * (1 - 1e-12)), plain.estimates, -np.inf).argmax()
        if 2 * scipy.stats.t.sf(strongest, plain.freedom[clearest]) > FAMILY_ERROR_RATE / count:
            break
        remaining[clearest] = False
    return remaining


def _centre_by_language(values: Numbers, pairs: Sequence[Pair]) -> Numbers:
    languages = np.array([pair.clip.language for pair in pairs])
    centred = values.copy()
    for language in set(languages.tolist()):
        centred[languages == language] -= values[languages == language].mean()
    return centred


def _without_rater_bias(pairs: Sequence[Pair]) -> list[list[float]]:
    """Each clip's ratings, less how far each rater stands from the others on the clips that they share."""
    gaps: dict[str, list[float]] = defaultdict(list)
    for pair in pairs:
        human = pair.human
        for rater, score in pair.people.items():
            gaps[rater].append(score - human)
    offsets = {rater: fmean(own) if len(own) >= LEAST_CLIPS else 0.0 for rater, own in gaps.items()}
    return [[score - offsets[rater] for rater, score in pair.people.items()] for pair in pairs]


def _slope_within_teams(judge: Numbers, human: Numbers, ratings: list[list[float]], teams: Iterable[Places]) -> float:
    """Points that the judge gives for one point of quality, allowing for the noise in a clip's mean rating."""
    spread = human.copy()
    for places in teams:
        spread[places] -= human[places].mean()
    variance = float(np.mean(spread**2))
    if variance < 1e-12:
        return 1.0
    within_clips = [_variance(scores) for scores in ratings if len(scores) > 1]
    noise = fmean(within_clips) * fmean(1 / len(scores) for scores in ratings) if within_clips else 0.0
    return float(np.mean(judge * spread)) / max(variance - noise, LEAST_RELIABILITY * variance)


def _variance(scores: list[float]) -> float:
    mean = fmean(scores)
    return sum((score - mean) ** 2 for score in scores) / (len(scores) - 1)
