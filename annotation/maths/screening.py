"""Flag raters whose scores deserve a second look.

No rule has a fixed bar for agreement: on closely matched teams even good raters correlate weakly. Each rule compares
a rater with the panel's typical rater, and asks for enough evidence that it can be applied after every rating.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

import numpy as np
from numpy.typing import NDArray

from annotation.maths.agreement import nearest_level
from annotation.maths.groups import Floats, defined
from annotation.maths.peers import PeerComparison, Scores, compare_with_peers

MIN_RATINGS = 20
MIN_RATINGS_AT_AN_END = 80  # A lenient rater may honestly give good systems the top score for a long while.
MIN_PANEL = 3  # Of two raters who disagree, nothing says which is wrong.
CONSTANT_SHARE = 0.97
STANDARD_ERRORS = 3.0
REVERSAL_ODDS = 30
NOISE_RATIO = 1.75
FAR_SHARE_OF_SCALE = 0.45
DRIFT_SHARE_OF_SCALE = 0.15
DRIFT_STANDARD_ERRORS = 4.0


class Flag(StrEnum):
    CONSTANT = "constant"
    REVERSED = "reversed"
    ERRATIC = "erratic"
    FAR_OFF = "far_off"
    DRIFTING = "drifting"


@dataclass(frozen=True)
class RaterFigures:
    """One rater on one dimension. See `PeerComparison` for the comparisons."""

    ratings: int
    mean: float | None
    histogram: tuple[int, ...]
    compared: int
    bias: float | None
    correlation: float | None
    noise: float | None
    drift: float | None
    drift_error: float | None

    @property
    def commonest_step(self) -> int:
        return self.histogram.index(max(self.histogram))

    @property
    def commonest_share(self) -> float:
        return max(self.histogram) / self.ratings if self.ratings else 0.0


@dataclass(frozen=True)
class TypicalRater:
    """Medians over the raters who have enough ratings."""

    correlation: float
    noise: float
    commonest_share: float


@dataclass(frozen=True)
class Screening:
    figures: list[RaterFigures]
    flags: list[Flag | None]
    typical: TypicalRater | None
    gaps: Floats


def screen_raters(scores: Scores, levels: Sequence[float], counted: NDArray[np.bool_] | None = None) -> Screening:
    """Screens twice. The first round's suspects are no peers in the second, as they make others look worse.

    Raters who are not `counted` (excluded ones) are screened, but are nobody's peer.
    """
    trusted = np.ones(scores.rater_count, dtype=bool) if counted is None else counted
    steps, size = nearest_level(scores.values, np.array(sorted(levels), dtype=float)), scores.rater_count
    counts = np.bincount(scores.raters * len(levels) + steps, minlength=size * len(levels))
    histograms = counts.reshape(size, len(levels)).tolist()
    first = _screen(scores, levels, histograms, trusted)
    cleared = trusted & np.array([flag is None for flag in first.flags], dtype=bool)
    if cleared.sum() == trusted.sum():
        return first
    second = _screen(scores, levels, histograms, cleared)
    return second if second.typical else first


def _screen(
    scores: Scores, levels: Sequence[float], histograms: list[list[int]], trusted: NDArray[np.bool_]
) -> Screening:
    peers = compare_with_peers(scores, trusted)
    figures = _describe_raters(scores.means, histograms, peers)
    typical = _typical_rater([rater for rater, is_trusted in zip(figures, trusted, strict=True) if is_trusted])
    span = max(levels) - min(levels)
    return Screening(figures, [_flag(rater, typical, span) for rater in figures], typical, peers.gaps)


def _describe_raters(means: Floats, histograms: list[list[int]], peers: PeerComparison) -> list[RaterFigures]:
    return [
        RaterFigures(
            ratings=sum(histogram),
            mean=defined(means[rater]),
            histogram=tuple(histogram),
            compared=int(peers.compared[rater]),
            bias=defined(peers.bias[rater]),
            correlation=defined(peers.correlation[rater]),
            noise=defined(peers.noise[rater]),
            drift=defined(peers.drift[rater]),
            drift_error=defined(peers.drift_error[rater]),
        )
        for rater, histogram in enumerate(histograms)
    ]


def _typical_rater(figures: list[RaterFigures]) -> TypicalRater | None:
    busy = [rater for rater in figures if rater.compared >= MIN_RATINGS]
    if len(busy) < MIN_PANEL:
        return None
    return TypicalRater(
        correlation=float(np.median([rater.correlation or 0.0 for rater in busy])),
        noise=float(np.median([rater.noise or 0.0 for rater in busy])),
        commonest_share=float(np.median([rater.commonest_share for rater in busy])),
    )


def _flag(rater: RaterFigures, typical: TypicalRater | None, span: float) -> Flag | None:
    if _is_constant(rater, typical):
        return Flag.CONSTANT
    if typical is None or rater.compared < MIN_RATINGS:
        return None
    if _is_reversed(rater, typical):
        return Flag.REVERSED
    if _is_erratic(rater, typical, span):
        return Flag.ERRATIC
    if abs(rater.bias or 0) - np.sqrt((rater.noise or 0) / rater.compared) >= FAR_SHARE_OF_SCALE * span:
        return Flag.FAR_OFF
    if abs(rater.drift or 0) >= max(DRIFT_SHARE_OF_SCALE * span, DRIFT_STANDARD_ERRORS * (rater.drift_error or 0)):
        return Flag.DRIFTING
    return None


def _is_constant(rater: RaterFigures, typical: TypicalRater | None) -> bool:
    at_an_end = rater.commonest_step in (0, len(rater.histogram) - 1)
    enough = rater.ratings >= (MIN_RATINGS_AT_AN_END if at_an_end else MIN_RATINGS)
    others_vary = typical is None or typical.commonest_share < 0.85
    return enough and others_vary and rater.commonest_share >= CONSTANT_SHARE


def _is_reversed(rater: RaterFigures, typical: TypicalRater) -> bool:
    """A sequential likelihood-ratio test: the mirror image of the typical correlation, against that correlation."""
    own, usual = _fisher(rater.correlation or 0), _fisher(typical.correlation)
    log_odds = -2 * (rater.compared - 3) * own * usual
    return usual > 0 and own < -usual / 3 and log_odds >= np.log(REVERSAL_ODDS)


def _is_erratic(rater: RaterFigures, typical: TypicalRater, span: float) -> bool:
    """Whether the rater has clearly more scatter than the typical one, or under a third of their correlation."""
    own, usual = _fisher(rater.correlation or 0), _fisher(typical.correlation)
    unrelated = own < usual / 3 and (usual - own) * np.sqrt(rater.compared - 3) >= STANDARD_ERRORS + 1
    usual_noise = max(typical.noise, (span / 8) ** 2)  # In a near-perfect panel, any rater's slip would stand out.
    noise_at_least = (rater.noise or 0) * np.exp(-STANDARD_ERRORS * np.sqrt(2 / rater.compared))
    return bool(unrelated or noise_at_least >= NOISE_RATIO * usual_noise)


def _fisher(correlation: float) -> float:
    return float(np.arctanh(np.clip(correlation, -0.99, 0.99)))
