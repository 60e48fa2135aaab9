"""How often screening flags careless and honest raters, in seeded simulations of closely matched teams."""

from collections import Counter

import click
import numpy as np

from annotation.maths.peers import Scores
from annotation.maths.screening import screen_raters
from annotation.maths.simulation import TEAM_SD, Habit, simulate_panel

CARELESS = [Habit.RANDOM, Habit.CONSTANT, Habit.REVERSED]
PANEL = CARELESS + [Habit.STRICT, Habit.LENIENT] * 2 + [Habit.HONEST] * 13
RATINGS_EACH = 100
LOOK_EVERY = 10
DESIGNS = {
    "Close teams, mean 4.2": (PANEL, 4.2, TEAM_SD),
    "Close teams, mean 3.6": (PANEL, 3.6, TEAM_SD),
    "Close teams, mean 3.0": (PANEL, 3.0, TEAM_SD),
    "The same with 10 raters, mean 4.2": (PANEL[:5] + [Habit.HONEST] * 5, 4.2, TEAM_SD),
    "Teams far apart, mean 3.2": (PANEL, 3.2, 0.95),
}


def flagged_at_any_look(scores: Scores) -> set[int]:
    """The raters whom an organizer would see flagged, looking each time all have made ten more ratings."""
    flagged = set()
    for ratings_each in range(LOOK_EVERY, RATINGS_EACH + 1, LOOK_EVERY):
        end = len(scores.values) * ratings_each // RATINGS_EACH
        so_far = scores.where(slice(end))
        flagged |= {rater for rater, flag in enumerate(screen_raters(so_far, range(1, 6)).flags) if flag}
    return flagged


def flag_rates(panel: list[Habit], centre: float, team_sd: float, runs: int, seed: int) -> dict[Habit, float]:
    rng = np.random.default_rng(seed)
    flagged: Counter[Habit] = Counter()
    for _ in range(runs):
        scores = simulate_panel(panel, rng, ratings_each=RATINGS_EACH, centre=centre, team_sd=team_sd)
        flagged.update(panel[rater] for rater in flagged_at_any_look(scores))
    return {habit: flagged[habit] / (runs * panel.count(habit)) for habit in Habit}


@click.command(help=__doc__)
@click.option("--runs", default=400, show_default=True)
@click.option("--seed", default=2026, show_default=True)
def main(runs: int, seed: int) -> None:
    click.echo(f"Flagged within {RATINGS_EACH} ratings of one dimension, with no gold clips or traps ({runs} runs)")
    click.echo(f"{'':36}" + "".join(f"{habit:>10}" for habit in Habit))
    click.echo(f"{'Target':36}" + "".join(f"{'>= 90%' if habit.is_careless else '<= 5%':>10}" for habit in Habit))
    for name, (panel, centre, team_sd) in DESIGNS.items():
        rates = flag_rates(panel, centre, team_sd, runs, seed)
        click.echo(f"{name:36}" + "".join(f"{rate:>10.1%}" for rate in rates.values()))


if __name__ == "__main__":
    main()
