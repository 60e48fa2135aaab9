"""How many raters, ratings or items it would take to tell two teams apart, judged by the variances seen so far."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import fmean

from scoring.maths.intervals import CONFIDENCE, Errors, t_quantile

POWER = 0.8
MOST_RATERS_PER_PANEL = 200
RATINGS_PER_CLIP = (1, 2, 3, 5, 10)
GROWTHS = (1, 2, 4, 8, 16)


@dataclass(frozen=True)
class Precision:
    """The variance of a typical difference between two finals, by its source, and the design that gave it."""

    from_raters: float  # raters differ in which team they prefer; only more raters shrink this
    from_items: float  # teams differ in which items suit them; only more items shrink this
    from_noise: float  # any further rating shrinks this
    raters: float  # as many as the panel is worth with even workloads; 0 where nobody rates
    items: int  # for each team
    clips: int = 0  # rated ones, of all teams
    ratings_per_clip: float = 0
    panels: int = 1

    @property
    def variance(self) -> float:
        return self.from_raters + self.from_items + self.from_noise


@dataclass(frozen=True)
class Plan:
    ratings_per_clip: int
    ratings: int
    raters_per_panel: int
    ratings_per_rater: int


@dataclass(frozen=True)
class Advice:
    items: int  # for each team
    plans: list[Plan]  # any one would do; empty where nobody rates


def measure_precision(differences: Sequence[Errors], clips: int, ratings_per_clip: float, panels: int) -> Precision:
    cells = fmean(errors.by_cell.clustered_variance() for errors in differences)
    raters = max(fmean(errors.by_rater.jackknife_variance() for errors in differences) - cells, 0)
    items = max(fmean(errors.by_item.clustered_variance() for errors in differences) - cells, 0)
    return Precision(
        from_raters=raters,
        from_items=items,
        from_noise=max(fmean(errors.variance() for errors in differences) - raters - items, 0),
        raters=fmean(errors.effective_raters() for errors in differences),
        items=max(len(errors.by_item.sums) for errors in differences),
        clips=clips,
        ratings_per_clip=ratings_per_clip,
        panels=panels,
    )


def _detectable(variance: float, degrees_of_freedom: float) -> float:
    reach = t_quantile((1 + CONFIDENCE) / 2, degrees_of_freedom) + t_quantile(POWER, degrees_of_freedom)
    return reach * math.sqrt(variance)


def present_gap(precision: Precision) -> float:
    """The least true gap that the design as it stands would find four times in five."""
    return _detectable(precision.variance, (precision.raters or precision.items) - 1)


def least_gap(precision: Precision) -> float:
    """The least gap that could be found with these items, however many people rated them."""
    return _detectable(precision.from_items, precision.items - 1)


def planned_gap(precision: Precision, raters: int, ratings_per_clip: float) -> float:
    variance = (
        precision.from_raters * precision.raters / raters
        + precision.from_noise * precision.ratings_per_clip / ratings_per_clip
        + precision.from_items
    )
    return _detectable(variance, min(raters, precision.items) - 1)


def plan_panel(precision: Precision, gap: float, ratings_per_clip: int) -> Plan | None:
    """The smallest evenly worked panels that would find a true gap of this size four times in five."""
    ratings = precision.clips * ratings_per_clip
    for size in range(max(ratings_per_clip, 2), MOST_RATERS_PER_PANEL + 1):
        raters = size * precision.panels
        if raters <= ratings and planned_gap(precision, raters, ratings_per_clip) <= gap:
            return Plan(ratings_per_clip, ratings, size, math.ceil(ratings / raters))
    return None


def advise(precision: Precision, gap: float) -> Advice | None:
    """Panels for the present test set if any would do, and else for the least doubling of it. None if out of reach."""
    if not precision.raters:
        return Advice(max(math.ceil(precision.items * (least_gap(precision) / gap) ** 2), precision.items), [])
    for growth in GROWTHS:
        grown = replace(
            precision,
            from_items=precision.from_items / growth,
            from_noise=precision.from_noise / growth,
            items=precision.items * growth,
            clips=precision.clips * growth,
        )
        plans: list[Plan] = []
        for per_clip in RATINGS_PER_CLIP:
            plan = plan_panel(grown, gap, per_clip)
            # More ratings are worth listing only where they save raters.
            if plan and (not plans or plan.raters_per_panel < plans[-1].raters_per_panel):
                plans.append(plan)
        if plans:
            return Advice(grown.items, plans)
    return None
