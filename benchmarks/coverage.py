"""How often the 95% intervals of Equation 1 hold the true final and the true difference, on simulated challenges.

Each run draws new raters, items and noise for two teams, and scores them with the functions behind the leaderboard.
The variances of the ratings are those of VCC2020's English panel. The truth is exact: a score is a normal variable
cut into levels, so its expectation is a sum of normal tail areas.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from statistics import NormalDist

import click
import numpy as np

from scoring.maths.intervals import NO_RATER, Estimate, Floats, Ids, estimate_mean, weighted_sum

ITEMS = 150
LANGUAGES = 2
TEAM_GAP = 0.15
TARGET = (93, 97)

RATER, ITEM, RATER_TEAM, ITEM_TEAM, RATER_ITEM, NOISE = 0.1908, 0.0199, 0.0599, 0.0817, 0.0149, 0.4028
RATING_VARIANCE = RATER + ITEM + RATER_TEAM + ITEM_TEAM + RATER_ITEM + NOISE
# There are no public verdicts to fit, so the judge's variances are assumed.
JUDGED_ITEM, JUDGED_REPLY = 0.2, 0.6
SHARED = 0.6  # the correlation of an effect between the dimensions of one task

FIVE_LEVELS, THREE_LEVELS = (1, 2, 3, 4, 5), (1, 3, 5)
JUDGED_TASKS = [(THREE_LEVELS, [Fraction(1, 15)] * 3)] * 2 + [(FIVE_LEVELS, [Fraction(1, 10)])]
RATED_WEIGHTS = [Fraction(1, 4)] * 2


@dataclass(frozen=True)
class Design:
    name: str
    raters: int  # for each language
    per_clip: tuple[int, int]  # the fewest and the most ratings of a clip
    level: float = 3.3  # the better team's mean before the scale cuts it
    uneven: bool = False
    penalised: float = 0  # the share of replies that are missing
    held_to_target: bool = True


DESIGNS = [
    Design("Full: 10 raters a language rate everything", 10, (10, 10)),
    Design("Sparse: 10 raters, 3 a clip", 10, (3, 3)),
    Design("Sparse: 5 raters, 3 a clip", 5, (3, 3)),
    Design("Sparse: 10 raters, 1 to 5 a clip, uneven workloads", 10, (1, 5), uneven=True),
    Design("Sparse: 10 raters, 3 a clip, 10% of replies penalised", 10, (3, 3), penalised=0.1),
    Design("Near the top: 10 raters, 3 a clip", 10, (3, 3), level=5.2, held_to_target=False),
    Design("At the ceiling: 10 raters, 3 a clip", 10, (3, 3), level=6.0, held_to_target=False),
]


def cuts(levels: tuple[int, ...]) -> Floats:
    return (np.array(levels[1:]) + np.array(levels[:-1])) / 2


def to_levels(latent: Floats, levels: tuple[int, ...]) -> Floats:
    return np.array(levels, dtype=np.float64)[np.searchsorted(cuts(levels), latent)]


def expected_score(level: float, variance: float, levels: tuple[int, ...]) -> float:
    latent = NormalDist(level, math.sqrt(variance))
    return float(
        levels[0] + sum(step * (1 - latent.cdf(cut)) for step, cut in zip(np.diff(levels), cuts(levels), strict=True))
    )


def true_final(design: Design, level: float) -> float:
    judged = sum(
        float(sum(weights)) * expected_score(level, JUDGED_ITEM + JUDGED_REPLY, levels)
        for levels, weights in JUDGED_TASKS
    )
    rated = float(sum(RATED_WEIGHTS)) * expected_score(level, RATING_VARIANCE, FIVE_LEVELS)
    return (1 - design.penalised) * (judged + rated) + design.penalised


class Simulation:
    def __init__(self, design: Design, seed: int) -> None:
        self.design = design
        self.random = np.random.default_rng(seed)
        self.levels = np.array([design.level, design.level - TEAM_GAP])

    def effect(self, variance: float, dimensions: int, *shape: int) -> Floats:
        common = self.random.normal(0, math.sqrt(variance * SHARED), shape)
        return common + self.random.normal(0, math.sqrt(variance * (1 - SHARED)), (dimensions, *shape))

    def judged_scores(self, levels: tuple[int, ...], dimensions: int) -> Floats:
        """By dimension, team and item."""
        latent = self.effect(JUDGED_ITEM, dimensions, 1, ITEMS) + self.effect(JUDGED_REPLY, dimensions, 2, ITEMS)
        return to_levels(self.levels[:, None] + latent, levels)

    def ratings(self) -> Floats:
        """By dimension, team, item and rater."""
        raters = self.design.raters
        effects = [
            (RATER, (1, 1, raters)),
            (ITEM, (1, ITEMS, 1)),
            (RATER_TEAM, (2, 1, raters)),
            (ITEM_TEAM, (2, ITEMS, 1)),
            (RATER_ITEM, (1, ITEMS, raters)),
            (NOISE, (2, ITEMS, raters)),
        ]
        latent = sum(self.effect(variance, len(RATED_WEIGHTS), *shape) for variance, shape in effects)
        return to_levels(self.levels[:, None, None] + latent, FIVE_LEVELS)

    def assign(self, clips: Ids) -> tuple[Ids, Ids]:
        """Draw who rates each clip, as parallel lists of clips and raters."""
        fewest, most = self.design.per_clip
        eagerness = np.geomspace(1, 8 if self.design.uneven else 1, self.design.raters)
        arrival = self.random.exponential(1 / eagerness, (len(clips), self.design.raters)).argsort().argsort()
        positions, raters = np.nonzero(arrival < self.random.integers(fewest, most + 1, (len(clips), 1)))
        return clips[positions], raters

    def components(self, language: int) -> Iterator[tuple[int, Fraction, Estimate]]:
        """Each team's weighted components in one language. Raters hear the items of the last task."""
        nobody = np.full(ITEMS, NO_RATER)
        for task, (levels, weights) in enumerate(JUDGED_TASKS):
            items = np.arange(ITEMS) + (language * len(JUDGED_TASKS) + task) * ITEMS
            missing = self.random.random((2, ITEMS)) < self.design.penalised
            scores = np.where(missing, 1.0, self.judged_scores(levels, len(weights)))
            for dimension, weight in enumerate(weights):
                for team in (0, 1):
                    yield team, weight, estimate_mean(scores[dimension, team], items, nobody)

        ratings = self.ratings()
        for team in (0, 1):
            clips, raters = self.assign(np.flatnonzero(~missing[team]))
            penalised = np.flatnonzero(missing[team])
            item_ids = items[np.concatenate([clips, penalised])]
            rater_ids = np.concatenate([raters + language * self.design.raters, nobody[penalised]])
            for dimension, weight in enumerate(RATED_WEIGHTS):
                scores = np.concatenate([ratings[dimension, team, clips, raters], np.ones(len(penalised))])
                yield team, weight, estimate_mean(scores, item_ids, rater_ids)

    def finals(self) -> list[Estimate]:
        languages, share = [list(self.components(language)) for language in range(LANGUAGES)], Fraction(1, LANGUAGES)

        def in_language(parts: list[tuple[int, Fraction, Estimate]], team: int) -> Estimate:
            return weighted_sum([(weight, part) for of, weight, part in parts if of == team])

        return [weighted_sum([(share, in_language(parts, team)) for parts in languages]) for team in (0, 1)]


def holds(estimate: Estimate, truth: float) -> bool:
    interval = estimate.interval()
    return interval is not None and abs(interval.estimate - truth) <= interval.margin


def measure_coverage(design: Design, runs: int, seed: int) -> tuple[float, float]:
    """The percentage of runs whose interval holds the true final, and the true difference."""
    simulation = Simulation(design, seed)
    first, second = (true_final(design, level) for level in simulation.levels)
    finals = differences = 0
    for _ in range(runs):
        better, worse = simulation.finals()
        finals += holds(better, first)
        differences += holds(better - worse, first - second)
    return 100 * finals / runs, 100 * differences / runs


@click.command(help=__doc__)
@click.option("--runs", default=1500, show_default=True, help="Simulated challenges for each design.")
@click.option("--seed", default=2026, show_default=True)
def main(runs: int, seed: int) -> None:
    click.echo(f"Simulated data: {runs} runs a design, seed {seed}. Target: {TARGET[0]}% to {TARGET[1]}%.\n")
    click.echo("| Design | True final | Final, % | Difference, % | In target |\n|---|---|---|---|---|")
    for number, design in enumerate(DESIGNS):
        coverage = measure_coverage(design, runs, seed + number)
        met = "yes" if all(TARGET[0] <= share <= TARGET[1] for share in coverage) else "no"
        verdict = met if design.held_to_target else f"{met} (not required)"
        truth = true_final(design, design.level)
        click.echo(f"| {design.name} | {truth:.2f} | {coverage[0]:.1f} | {coverage[1]:.1f} | {verdict} |")


if __name__ == "__main__":
    main()
