"""What screening flags among real listeners, and what each further rule that suggests itself would add to that.

REFERENCE_DATA is the folder that the tests know as HUMDIAL_REFERENCE_DATA.
"""

import csv
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from random import Random

import click
import numpy as np
from numpy.typing import NDArray

from annotation.maths.groups import divide, mean_by, number_groups
from annotation.maths.peers import Scores
from annotation.maths.screening import MIN_RATINGS, Screening, screen_raters
from annotation.maths.simulation import TEAM_SD, Habit, simulate_panel
from benchmarks.screening import PANEL

FIVE = range(1, 6)
Flags = NDArray[np.bool_]


@dataclass(frozen=True)
class Panel:
    scores: Scores
    levels: Sequence[float]
    groups: list[str]  # for each rater, the column of the table in which they are counted


def figure(found: Screening, name: str) -> NDArray[np.float64]:
    return np.array([getattr(rater, name) or 0.0 for rater in found.figures])


def nobody(panel: Panel, found: Screening) -> Flags:
    return np.zeros(panel.scores.rater_count, dtype=bool)


def far_off(panel: Panel, found: Screening) -> Flags:
    return np.abs(figure(found, "bias")) >= np.ptp(panel.levels) / 4


def marks_the_best_down(panel: Panel, found: Screening) -> Flags:
    scores = panel.scores
    team_means = mean_by(scores.teams, scores.values, int(scores.teams.max()) + 1)
    best = scores.where(scores.teams == team_means.argmax())
    shortfall = team_means.max() - mean_by(best.raters, best.values, scores.rater_count)
    error = np.sqrt(
        divide(np.full(scores.rater_count, best.values.var()), np.bincount(best.raters, None, len(shortfall)))
    )
    return np.asarray(np.nan_to_num(shortfall) >= 3 * np.nan_to_num(error, nan=np.inf))


def follows_peers_less(panel: Panel, found: Screening) -> Flags:
    assert found.typical
    own, usual = (
        np.arctanh(np.clip(r, -0.99, 0.99)) for r in (figure(found, "correlation"), found.typical.correlation)
    )
    compared = figure(found, "compared")
    return np.asarray((compared >= MIN_RATINGS) & (own < 2 * usual / 3) & ((usual - own) * np.sqrt(compared) >= 4))


RULES: dict[str, Callable[[Panel, Screening], Flags]] = {
    "Screening as it is": nobody,
    "+ a bias of a quarter of the scale": far_off,
    "+ the best system 3 standard errors low": marks_the_best_down,
    "+ under two thirds of the usual correlation": follows_peers_less,
}


def read(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def panel_of(rows: list[dict[str, str]], levels: Sequence[float]) -> Panel:
    Random(1).shuffle(rows)  # The files do not say in which order anyone listened.
    raters = number_groups([row["rater"] for row in rows])
    clips, teams = (
        number_groups(names) for names in zip(*((r["system"] + r["item"], r["system"]) for r in rows), strict=True)
    )
    groups = dict(sorted(zip(raters.tolist(), (row["group"] for row in rows), strict=True)))
    values = np.array([float(row["score"]) for row in rows])
    return Panel(Scores(raters, clips, teams, values, len(groups)), levels, list(groups.values()))


def read_vcc(folder: Path) -> list[dict[str, str]]:
    invalid = [row | {"group": "VCC invalid"} for row in read(folder / "ratings/vcc2020_invalid_raters.csv")]
    return invalid + [row | {"group": "VCC valid"} for row in read(folder / "ratings/vcc2020.csv")]


def describe_natural_speech(folder: Path) -> None:
    given = defaultdict(list)
    for row in read_vcc(folder):
        if row["system"] == "SOU":
            given[row["language"], row["group"], row["rater"]].append(float(row["score"]))
    for (language, bar), group in product((("en", 4), ("ja", 2)), ("VCC invalid", "VCC valid")):
        low = [np.mean(scores) <= bar for key, scores in given.items() if key[:2] == (language, group)]
        click.echo(f"Natural speech at {bar} or less, {language}, {group}: {sum(low)} of {len(low)}")


def real_panels(folder: Path) -> Iterator[Panel]:
    listeners = read_vcc(folder)
    for language in ("en", "ja"):
        yield panel_of([row for row in listeners if row["language"] == language], FIVE)
    codec = read(folder / "comparisons/codec-mushra.csv")
    kept = [row | {"group": "MUSHRA out" if row["rater"] in ("p6", "p17") else "MUSHRA kept"} for row in codec]
    yield panel_of(kept, range(101))


def simulated_panels(runs: int, rng: np.random.Generator) -> Iterator[Panel]:
    names = {Habit.HONEST: "Sim. honest", Habit.STRICT: "Sim. strict", Habit.LENIENT: "Sim. lenient"}
    for run in range(runs):
        centre, team_sd = (4.2, TEAM_SD) if run % 2 else (3.2, 0.95)
        scores = simulate_panel(PANEL, rng, ratings_each=300 if run % 4 < 2 else 32, centre=centre, team_sd=team_sd)
        yield Panel(scores, FIVE, [names.get(habit, "Sim. careless") for habit in PANEL])


@click.command(help=__doc__)
@click.argument("reference_data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--runs", default=400, show_default=True)
@click.option("--seed", default=2026, show_default=True)
def main(reference_data: Path, runs: int, seed: int) -> None:
    describe_natural_speech(reference_data)
    sizes: Counter[str] = Counter()
    flagged: dict[str, Counter[str]] = {name: Counter() for name in RULES}
    for panel in [*real_panels(reference_data), *simulated_panels(runs, np.random.default_rng(seed))]:
        found = screen_raters(panel.scores, panel.levels)
        sizes.update(panel.groups)
        for name, rule in RULES.items():
            flags = rule(panel, found) | np.array([flag is not None for flag in found.flags])
            flagged[name].update(group for group, flag in zip(panel.groups, flags, strict=True) if flag)
    click.echo(f"{'':44}" + "".join(f"{group:>14}" for group in sorted(sizes)))
    for name, counts in flagged.items():
        click.echo(f"{name:44}" + "".join(f"{f'{counts[group]}/{sizes[group]}':>14}" for group in sorted(sizes)))


if __name__ == "__main__":
    main()
