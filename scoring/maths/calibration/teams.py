"""Does the judge favour a team? A judge that is lenient to all, or uses a narrow range, favours nobody."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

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
class _Contrast:
    estimate: float
    error: float
    freedom: int

    @property
    def t(self) -> float:
        return self.estimate / max(self.error, 1e-9)


def bias_by_team(pairs: Sequence[Pair]) -> list[TeamBias]:
    if not pairs:
        return []
    systems = np.array([pair.clip.system for pair in pairs])
    teams = {name: systems == name for name in sorted(set(systems.tolist()))}
    judge = _centre_by_language(np.array([pair.judge for pair in pairs]), pairs)
    ratings = _without_rater_bias(pairs)
    human = _centre_by_language(np.array([fmean(scores) for scores in ratings]), pairs)
    excess = judge - human
    excess_at_own_range = judge - _slope_within_teams(judge, human, ratings, teams) * human

    testable = {name: mask for name, mask in teams.items() if mask.sum() >= LEAST_CLIPS}
    flagged = _flag_teams(excess, excess_at_own_range, testable)
    results = []
    for name, mask in teams.items():
        others = [other for key, other in testable.items() if key != name and key not in flagged]
        relative = low = high = None
        if name in testable and others:
            contrast = _contrast(excess, mask, others)
            margin = float(scipy.stats.t.ppf(0.975, contrast.freedom)) * contrast.error
            relative, low, high = contrast.estimate, contrast.estimate - margin, contrast.estimate + margin
        own = [pairs[index] for index in np.flatnonzero(mask).tolist()]
        judged, rated = fmean(pair.judge for pair in own), fmean(pair.human for pair in own)
        results.append(TeamBias(name, len(own), judged, rated, judged - rated, relative, low, high, name in flagged))
    return results


def _flag_teams(excess: Numbers, excess_at_own_range: Numbers, teams: dict[str, Mask]) -> set[str]:
    """Step down from the clearest case, so that one favoured team does not make the rest look disfavoured."""
    remaining = dict(teams)
    flagged = set()
    while len(remaining) > 1:
        evidence = {}
        for name, mask in remaining.items():
            others = [other for key, other in remaining.items() if key != name]
            plain, adjusted = _contrast(excess, mask, others), _contrast(excess_at_own_range, mask, others)
            strength = min(abs(plain.t), abs(adjusted.t)) if plain.t * adjusted.t > 0 else 0.0
            # Two teams mirror each other: name the one that gains.
            evidence[name] = (round(strength, 9), plain.estimate)
        clearest = max(evidence, key=evidence.__getitem__)
        p_value = 2 * scipy.stats.t.sf(evidence[clearest][0], plain.freedom)
        if p_value > FAMILY_ERROR_RATE / len(remaining):
            break
        flagged.add(clearest)
        del remaining[clearest]
    return flagged


def _contrast(values: Numbers, own: Mask, others: Sequence[Mask]) -> _Contrast:
    """One team's mean less the mean of the other teams' means, with their variance pooled."""
    groups = [values[mask] for mask in (own, *others)]
    freedom = sum(len(group) - 1 for group in groups)
    variance = sum(float(group.var()) * len(group) for group in groups) / freedom
    weight = 1 / len(groups[0]) + sum(1 / len(group) for group in groups[1:]) / len(others) ** 2
    estimate = float(groups[0].mean()) - fmean(group.mean() for group in groups[1:])
    return _Contrast(estimate, math.sqrt(variance * weight), freedom)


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


def _slope_within_teams(judge: Numbers, human: Numbers, ratings: list[list[float]], teams: dict[str, Mask]) -> float:
    """Points that the judge gives for one point of quality, allowing for the noise in a clip's mean rating."""
    spread = human.copy()
    for mask in teams.values():
        spread[mask] -= human[mask].mean()
    variance = float(np.mean(spread**2))
    if variance < 1e-12:
        return 1.0
    within_clips = [_variance(scores) for scores in ratings if len(scores) > 1]
    noise = fmean(within_clips) * fmean(1 / len(scores) for scores in ratings) if within_clips else 0.0
    return float(np.mean(judge * spread)) / max(variance - noise, LEAST_RELIABILITY * variance)


def _variance(scores: list[float]) -> float:
    mean = fmean(scores)
    return sum((score - mean) ** 2 for score in scores) / (len(scores) - 1)
