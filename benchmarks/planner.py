"""Whether the planner's forecasts hold, on the simulated challenges of `benchmarks.coverage`.

Pilots with 10 raters a language and 3 ratings a clip forecast the gap that another design would find four times in
five. That design is then simulated, to see how often it finds a gap of the size forecast.
"""

from statistics import fmean

import click

from benchmarks.coverage import ITEMS, LANGUAGES, Design, Simulation, true_final
from scoring.maths.planning import measure_precision, planned_gap

PILOT = Design("Pilot", 10, (3, 3))
PLANS = [(10, 3), (10, 10), (20, 1), (20, 3), (40, 3)]  # raters for each language, and ratings of a clip
TEAMS = 2


@click.command(help=__doc__)
@click.option("--runs", default=500, show_default=True, help="Simulated challenges for each design.")
@click.option("--seed", default=2026, show_default=True)
def main(runs: int, seed: int) -> None:
    pilots = Simulation(PILOT, seed)
    differences = [first - second for first, second in (pilots.finals() for _ in range(runs))]
    errors = [difference.errors for difference in differences if difference.errors]
    precision = measure_precision(errors, TEAMS * LANGUAGES * ITEMS, PILOT.per_clip[0], LANGUAGES)

    click.echo(f"Simulated data: {runs} runs a design, seed {seed}. The planner aims at 80%.\n")
    click.echo("| Raters a language | Ratings a clip | Gap forecast | Found, % |\n|---|---|---|---|")
    for number, (raters, per_clip) in enumerate(PLANS, 1):
        gap = planned_gap(precision, raters * LANGUAGES, per_clip)
        simulation = Simulation(Design("Plan", raters, (per_clip, per_clip)), seed + number)
        better, worse = (true_final(simulation.design, level) for level in simulation.levels)
        intervals = [(first - second).interval() for first, second in (simulation.finals() for _ in range(runs))]
        # Moving the true gap moves every estimate with it, and leaves the errors as they are.
        found = fmean(each.estimate - (better - worse) + gap > each.margin for each in intervals if each)
        click.echo(f"| {raters} | {per_clip} | {gap:.3f} | {100 * found:.0f} |")


if __name__ == "__main__":
    main()
