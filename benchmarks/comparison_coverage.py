"""How often the 95% intervals of side-by-side tests hold the truth, on simulated studies.

Each run draws a taste for every rater and system (SD 0.4) and an effect for every item and system (SD 0.8). A rater's
impression of a pair is the difference of the two systems' sums, plus logistic noise. The truth is what infinitely many
raters and items would give, found by quadrature. It is that of the two systems furthest apart, and of the best alone.
"""

from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any

import click
import numpy as np
from scipy.optimize import brentq, minimize
from scipy.special import expit

from annotation.maths.methods import CMOS, PREFERENCE
from benchmarks.coverage import TARGET
from scoring.maths.comparisons.figures import Preferences
from scoring.maths.comparisons.mushra import Grade, compare_grades
from scoring.maths.comparisons.pairs import Choice, compare_pairs
from scoring.maths.comparisons.planning import ITEM_EFFECT, RATER_TASTE, least_share
from scoring.maths.intervals import Floats

WIDEST_GAP = 0.8
CUTS = {PREFERENCE: np.array([-0.3, 0.3]), CMOS: np.array([-4, -2.2, -0.6, 0.6, 2.2, 4])}


@dataclass(frozen=True)
class Design:
    systems: int
    raters: int
    items: int
    answers: int
    uneven: bool = False  # The busiest rater then does eight times as much as the idlest.
    gap: float = WIDEST_GAP

    @property
    def strengths(self) -> Floats:
        return np.linspace(self.gap, 0, self.systems)


DESIGNS = [
    Design(2, 10, 50, 500),
    Design(4, 10, 50, 1500),
    Design(8, 10, 150, 3000),
    Design(8, 40, 150, 3000),
    Design(4, 5, 30, 600),
    Design(4, 10, 50, 1500, uneven=True),
]
MUSHRA_PANELS = [(10, 10), (20, 12), (20, 40)]  # raters and items
# SDs in points: of a rater's level, an item's level, a rater's taste, an item's effect on a system, and noise.
MUSHRA_SPREADS = (8, 4, 4, 6, 10)
PLANS = [Design(2, 4, 34, 102), Design(2, 10, 120, 600), Design(2, 20, 120, 1200)]


def expected_answer(gap: float, method: str) -> float:
    points, weights = np.polynomial.hermite_e.hermegauss(40)
    leads = gap + np.sqrt(2 * (RATER_TASTE**2 + ITEM_EFFECT**2)) * points
    above = weights @ expit(leads[:, None] - CUTS[method]) / weights.sum()
    return float(above.sum() - len(above) / 2)


def true_strengths(design: Design) -> Floats:
    """Those that fit the true shares best, by an optimiser that the product does not use."""
    gaps = np.subtract.outer(design.strengths, design.strengths)
    shares = np.array([[(1 + expected_answer(gap, PREFERENCE)) / 2 for gap in row] for row in gaps])
    fitted = minimize(lambda s: (shares * np.logaddexp(0, -np.subtract.outer(s, s))).sum(), design.strengths).x
    return np.asarray(fitted - fitted.mean())


def simulate(design: Design, method: str, rng: np.random.Generator) -> Preferences:
    pairs = np.array(list(combinations(range(design.systems), 2)))
    first, second = rng.permuted(pairs[np.arange(design.answers) % len(pairs)], axis=1).T
    eagerness = np.geomspace(1, 8 if design.uneven else 1, design.raters)
    raters = rng.choice(design.raters, design.answers, p=eagerness / eagerness.sum())
    items = rng.integers(design.items, size=design.answers)
    tastes = rng.normal(0, RATER_TASTE, (design.systems, design.raters))
    effects = rng.normal(0, ITEM_EFFECT, (design.systems, design.items))
    a, b = (design.strengths[side] + tastes[side, raters] + effects[side, items] for side in (first, second))
    values = np.searchsorted(CUTS[method], b - a + rng.logistic(size=design.answers)) - len(CUTS[method]) // 2
    columns = (raters.tolist(), items.tolist(), map(str, first), map(str, second), values.tolist())
    return compare_pairs(list(map(Choice, *columns)), method)


def _holds(figure: Any, truth: float) -> bool:
    return bool(figure.low is not None and figure.low <= truth <= figure.high)


def measure_coverage(design: Design, runs: int, seed: int) -> list[float]:
    """In percent: of a share, a CMOS, a strength and a difference of strengths."""
    rng, ends, strengths = np.random.default_rng(seed), {"0", str(design.systems - 1)}, true_strengths(design)
    share, cmos = (expected_answer(design.gap, method) for method in (PREFERENCE, CMOS))
    held = np.zeros(4)
    for _ in range(runs):
        chosen, graded = (simulate(design, method, rng) for method in (PREFERENCE, CMOS))
        pair, grade, contrast = (
            next(each for each in found if {each.first, each.second} == ends)
            for found in (chosen.pairs, graded.pairs, chosen.contrasts)
        )
        sign, grade_sign = (1 if each.first == "0" else -1 for each in (pair, grade))
        best = next(each for each in chosen.systems if each.system == "0")
        truths = [(1 + sign * share) / 2, grade_sign * cmos, strengths[0], sign * (strengths[0] - strengths[-1])]
        held += list(map(_holds, [pair, grade, best, contrast], truths))
    return list(100 * held / runs)


def measure_mushra_coverage(raters: int, items: int, runs: int, seed: int) -> list[float]:
    """In percent: of a mean and of a difference. Scores are normal, and not cut off at the ends of the scale."""
    rng, means, held = np.random.default_rng(seed), np.array([55, 45]), np.zeros(2)
    shapes = (1, raters, 1), (1, 1, items), (2, raters, 1), (2, 1, items), (2, raters, items)
    for _ in range(runs):
        parts = (rng.normal(0, spread, shape) for spread, shape in zip(MUSHRA_SPREADS, shapes, strict=True))
        scores = means[:, None, None] + sum(parts)
        found = compare_grades([Grade(r, i, str(s), score) for (s, r, i), score in np.ndenumerate(scores)])
        mean, (pair,) = next(each for each in found.systems if each.system == "0"), found.pairs
        gap = means[int(pair.first)] - means[int(pair.second)]
        held += [_holds(mean, means[0]), _holds(pair, gap)]
    return list(100 * held / runs)


def measure_false_findings(design: Design, runs: int, seed: int) -> float:
    """The percentage of runs in which any of equal systems is clearly ahead of another."""
    rng, equal = np.random.default_rng(seed), replace(design, gap=0)
    return (
        100
        * sum(any(contrast.clear for contrast in simulate(equal, PREFERENCE, rng).contrasts) for _ in range(runs))
        / runs
    )


def measure_power(design: Design, runs: int, seed: int) -> tuple[float, float]:
    """The share that a tie-break's plan promises to find between two systems, and how often it is found, in percent."""
    rng, share = (
        np.random.default_rng(seed),
        least_share(design.raters, design.items, design.answers // design.items, 1),
    )
    gap = brentq(lambda gap: (1 + expected_answer(gap, PREFERENCE)) / 2 - share, 0, 10)
    found = (simulate(replace(design, gap=gap), PREFERENCE, rng).pairs[0] for _ in range(runs))
    return 100 * share, 100 * sum(pair.clear and pair.first == "0" for pair in found) / runs


@click.command(help=__doc__)
@click.option("--runs", default=1500, show_default=True, help="Simulated studies for each design.")
@click.option("--seed", default=2026, show_default=True)
def main(runs: int, seed: int) -> None:
    click.echo(f"Simulated data: {runs} runs a design, seed {seed}. Target: {TARGET[0]}% to {TARGET[1]}%.\n")
    click.echo("| Systems, raters, items, answers | Share | CMOS | Strength | Difference | False finding |")
    click.echo("|---|---|---|---|---|---|")
    for number, design in enumerate(DESIGNS):
        figures = [*measure_coverage(design, runs, seed + number), measure_false_findings(design, runs // 3, seed)]
        name = f"{design.systems}, {design.raters}, {design.items}, {design.answers}" + ", uneven" * design.uneven
        click.echo(f"| {name} | {' | '.join(f'{each:.1f}' for each in figures)} |")
    click.echo("\n| MUSHRA: raters, items | Mean | Difference |\n|---|---|---|")
    for raters, items in MUSHRA_PANELS:
        mean, difference = measure_mushra_coverage(raters, items, runs, seed)
        click.echo(f"| {raters}, {items} | {mean:.1f} | {difference:.1f} |")
    click.echo("\n| Raters, items, answers | Planned share | Found |\n|---|---|---|")
    for design in PLANS:
        share, power = measure_power(design, runs // 3, seed)
        click.echo(f"| {design.raters}, {design.items}, {design.answers} | {share:.1f} | {power:.1f} |")


if __name__ == "__main__":
    main()
