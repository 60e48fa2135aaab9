"""How often the 95% intervals of Equation 2 hold the true final and the true differences, on simulated challenges.

Each run draws a new test set, in which an item that is hard for one team tends to be hard for all, and scores five
teams with the functions behind the leaderboard. The teams are modelled on the range of the 2026 results. The truth is
the unrounded equation on the exact expectations of that model.
"""

from dataclasses import dataclass
from statistics import NormalDist

import click
import numpy as np

from scoring.aggregators.duplex.columns import FINAL_COLUMN
from scoring.aggregators.duplex.figures import compare_finals, interval, standard_error
from scoring.maths.duplex.languages import Scenario
from scoring.maths.duplex.standings import resample, score_officially, score_resampled, score_totals
from scoring.maths.duplex.tallies import Tally
from scoring.maths.equation2 import Field, Floats, Rules

TARGET = (93, 97)
LANGUAGES = ("zh", "en")
# Each scenario with its size, as a share of the largest.
SCENARIOS = {
    **{
        Scenario(key, "interruption", key, has_latencies=True): 1.0
        for key in ("ask", "deny", "repeat", "shift", "wait")
    },
    Scenario("backchannel", "rejection", "backchannel"): 1.0,
    Scenario("pause", "rejection", "pause", tests_waiting=True): 1.0,
    Scenario("after", "rejection", "third_party"): 1 / 2,
    Scenario("before", "rejection", "third_party", tests_waiting=True): 1 / 2,
    Scenario("others", "rejection", "others"): 1 / 3,
}
FIELD = Field(np.ones(5, dtype=bool), baseline=0)
SHARED = 0.4  # the part of an item's variance that all teams share
SPREAD = 0.6  # of a delay's logarithm
SILENT, STOPS_PER_ITEM, RESPONSES_PER_ITEM = 0.05, 0.6, 1.9


@dataclass(frozen=True)
class Design:
    name: str
    items: int  # in a language's largest scenario
    interruption: tuple[float, ...] = (0.76, 0.79, 0.90, 0.51, 0.28)
    rejection: tuple[float, ...] = (0.35, 0.72, 0.58, 0.36, 0.31)
    delay: tuple[float, ...] = (2.5, 1.25, 1.6, 0.62, 1.75)
    held_to_target: bool = True


DESIGNS = [
    Design("Test set, 300 items a scenario", 300),
    Design("Dev set, 100 items", 100),
    Design("Small set, 24 items", 24),
    Design("100 items, two teams equally fastest", 100, delay=(2.5, 0.62, 1.6, 0.62, 1.75)),
    Design("24 items, 99% right", 24, (0.99,) * 5, (0.99,) * 5, held_to_target=False),
]


def success_rates(design: Design, scenario: Scenario) -> Floats:
    return np.array(design.interruption if scenario.component == "interruption" else design.rejection)


def draw_items(design: Design, scenario: Scenario, generator: np.random.Generator) -> Floats:
    shape = (round(design.items * SCENARIOS[scenario]), len(design.delay))

    def normal() -> Floats:
        shared, own = generator.normal(size=(shape[0], 1)), generator.normal(size=shape)
        return np.asarray(SHARED**0.5 * shared + (1 - SHARED) ** 0.5 * own)

    success = normal() < [NormalDist().inv_cdf(rate) for rate in success_rates(design, scenario)]
    spoke = generator.random(shape) > SILENT
    pace = np.array(design.delay) * np.exp(SPREAD * normal() - SPREAD**2 / 2)
    tallies = np.zeros((*shape, len(Tally)))
    tallies[..., Tally.DECIDED] = spoke if scenario.tests_waiting else 1
    tallies[..., Tally.SUCCESSES] = success * tallies[..., Tally.DECIDED]
    counts = {
        (Tally.FIRST_DELAY_SECONDS, Tally.FIRST_DELAYS): spoke & success if scenario.tests_waiting else spoke,
        (Tally.STOP_SECONDS, Tally.STOPS): generator.poisson(STOPS_PER_ITEM, shape),
        (Tally.RESPONSE_SECONDS, Tally.RESPONSES): generator.poisson(RESPONSES_PER_ITEM, shape),
    }
    for (seconds, count), drawn in counts.items():
        tallies[..., seconds], tallies[..., count] = pace * drawn, drawn
    return tallies


def true_finals(design: Design) -> Floats:
    totals = {}
    for scenario in SCENARIOS:
        totals[scenario] = np.ones((len(design.delay), len(Tally)))
        totals[scenario][:, Tally.SUCCESSES] = success_rates(design, scenario)
        for seconds in (Tally.FIRST_DELAY_SECONDS, Tally.STOP_SECONDS, Tally.RESPONSE_SECONDS):
            totals[scenario][:, seconds] = design.delay
    return score_totals(dict.fromkeys(LANGUAGES, totals), FIELD, Rules(rounds=False)).finals.unrounded


def measure_coverage(design: Design, runs: int, seed: int) -> tuple[float, float]:
    """The percentage of intervals that hold the true final, and the true difference."""
    generator, truth = np.random.default_rng(seed), dict(zip("ABCDE", true_finals(design), strict=True))
    finals, differences = [], []
    for _ in range(runs):
        items = {code: {each: draw_items(design, each, generator) for each in SCENARIOS} for code in LANGUAGES}
        scored = dict(zip(truth, score_officially(items, FIELD, Rules()).finals.unrounded, strict=True))
        draws = dict(zip(truth, score_resampled(resample(items), FIELD, Rules()).finals.unrounded.T, strict=True))
        for team, true in truth.items():
            finals.append(holds(*interval(scored[team], standard_error(draws[team]), FINAL_COLUMN), true))
        for pair in compare_finals(scored, draws):
            differences.append(holds(pair.low, pair.high, truth[pair.first] - truth[pair.second]))
    return 100 * float(np.mean(finals)), 100 * float(np.mean(differences))


def holds(low: float | None, high: float | None, true: float) -> bool:
    return low is not None and high is not None and low <= true <= high


@click.command(help=__doc__)
@click.option("--runs", default=400, show_default=True, help="Simulated challenges for each design.")
@click.option("--seed", default=2026, show_default=True)
def main(runs: int, seed: int) -> None:
    click.echo(f"Simulated data: {runs} runs a design, seed {seed}. Target: {TARGET[0]}% to {TARGET[1]}%.\n")
    click.echo("| Design | Final, % | Difference, % | In target |\n|---|---|---|---|")
    for number, design in enumerate(DESIGNS):
        coverage = measure_coverage(design, runs, seed + number)
        met = "yes" if all(TARGET[0] <= share <= TARGET[1] for share in coverage) else "no"
        verdict = met if design.held_to_target else f"{met} (not required)"
        click.echo(f"| {design.name} | {coverage[0]:.1f} | {coverage[1]:.1f} | {verdict} |")


if __name__ == "__main__":
    main()
