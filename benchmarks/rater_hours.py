"""How many rater-hours A/B choices and plain ratings need to part the same two close systems, by simulation.

Both draw a rater's impression of a clip from one model, with the variances of VCC2020's English panel. A rating cuts it
into five levels, and a rater rates both systems' replies to each of their items, at different times. A choice takes the
better of the two impressions. Nobody has measured for these clips how much of a rating's noise goes away when they are
heard side by side, so A/B is run with all of it and with a quarter. Each rater works one sitting.
"""

import math
from bisect import bisect_left
from dataclasses import dataclass

import click
import numpy as np

from benchmarks.coverage import FIVE_LEVELS, ITEM, ITEM_TEAM, NOISE, RATER, RATER_ITEM, RATER_TEAM, to_levels
from scoring.maths.comparisons.pairs import measure_mean
from scoring.maths.planning import POWER
from scoring.maths.ranks import ALPHA

ITEMS, LEVEL = 300, 3.3
CONVERSATION, REPLY, ANSWER = 15, 10, 5  # seconds
PANELS = sorted({round(3 * 1.06**step) for step in range(85)})


@dataclass(frozen=True)
class Method:
    name: str
    seconds: float  # for both systems' replies to one item
    noise: float
    is_choice: bool


METHODS = [
    Method("Ratings", 2 * (CONVERSATION + REPLY + ANSWER), NOISE, is_choice=False),
    Method("A/B, same noise", CONVERSATION + 2 * REPLY + ANSWER, NOISE, is_choice=True),
    Method("A/B, a quarter of the noise", CONVERSATION + 2 * REPLY + ANSWER, NOISE / 4, is_choice=True),
]


def parts_them(method: Method, gap: float, panel: int, minutes: int, rng: np.random.Generator) -> bool:
    count = panel * int(minutes * 60 / method.seconds)
    raters, items = np.arange(count) * panel // count, np.arange(count) % ITEMS

    def effect(variance: float, *shape: int) -> np.ndarray:
        return rng.normal(0, math.sqrt(variance), shape)

    shared = LEVEL + effect(RATER, panel)[raters] + effect(ITEM, ITEMS)[items] + effect(RATER_ITEM, count)
    own = effect(RATER_TEAM, 2, panel)[:, raters] + effect(ITEM_TEAM, 2, ITEMS)[:, items]
    better, worse = shared + own + effect(method.noise, 2, count) + [[gap], [0]]
    leads = (
        np.sign(better - worse) if method.is_choice else to_levels(better, FIVE_LEVELS) - to_levels(worse, FIVE_LEVELS)
    )
    found = measure_mean(leads, items, raters, 1 if method.is_choice else 4)
    return found.value > 0 and found.p_value is not None and found.p_value < ALPHA


def least_panel(method: Method, gap: float, minutes: int, runs: int, seed: int) -> int | None:
    def suffices(panel: int) -> bool:
        rng = np.random.default_rng([seed, panel])
        return sum(parts_them(method, gap, panel, minutes, rng) for _ in range(runs)) >= POWER * runs

    place = bisect_left(PANELS, True, key=suffices)
    return PANELS[place] if place < len(PANELS) else None


@click.command(help=__doc__)
@click.option("--runs", default=400, show_default=True, help="Simulated studies for each size of panel.")
@click.option("--seed", default=2026, show_default=True)
def main(runs: int, seed: int) -> None:
    click.echo(
        f"Simulated data: {runs} runs a panel, seed {seed}, {ITEMS} items. Hours (raters) to win 4 times in 5.\n"
    )
    click.echo(f"| True gap | Sitting | {' | '.join(method.name for method in METHODS)} |\n|---|---|---|---|---|")
    for gap, minutes in ((0.3, 10), (0.3, 45), (0.15, 10), (0.15, 45), (0.06, 10)):
        panels = (least_panel(method, gap, minutes, runs, seed) for method in METHODS)
        cells = (f"{panel * minutes / 60:.1f} ({panel})" if panel else f"over {PANELS[-1]} raters" for panel in panels)
        click.echo(f"| {gap} | {minutes} minutes | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
