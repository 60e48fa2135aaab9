"""From arrays over teams to named figures with counts and intervals."""

from collections.abc import Iterator
from itertools import combinations
from math import isnan
from statistics import NormalDist
from typing import SupportsFloat

import numpy as np

from scoring.aggregators.duplex.columns import DELAYS, FIRST, SUCCESS
from scoring.aggregators.results import FINAL, OVERALL, Column, Difference
from scoring.maths.duplex.standings import Standings
from scoring.maths.equation2 import Components, Field, Floats, Rules, mean_of_defined, score_finals

NORMAL = NormalDist()
Z = NORMAL.inv_cdf(0.975)
# Where the baseline is the fastest in more draws than this, the final's spread over the others would mislead.
MOST_UNDEFINED_DRAWS = 0.05

Named = dict[str, dict[str, Floats]]  # by scope, then by column key


def name_arrays(standings: Standings, field: Field, rules: Rules) -> Named:
    """A language's final is what Equation 2 would give if that language were the whole challenge."""
    named: Named = {}
    for language, figures in standings.languages.items():
        arrays = name_components(figures, field, rules) | {key: getattr(figures, key) for key in DELAYS}
        for scenario, each in figures.scenarios.items():
            arrays[f"{scenario.key}_{SUCCESS}"] = 100 * each.share
            delays = DELAYS if scenario.has_latencies else [FIRST]
            arrays |= {f"{scenario.key}_{key}": getattr(each, key) for key in delays}
        named[language] = arrays
    keys = {key for arrays in named.values() for key in arrays}
    means = {key: mean_of_defined([arrays[key] for arrays in named.values() if key in arrays]) for key in keys}
    return {OVERALL: means | name_components(standings.overall, field, rules), **named}


def name_components(components: Components, field: Field, rules: Rules) -> dict[str, Floats]:
    finals = score_finals(components, field, rules)
    return {
        FINAL: finals.unrounded,
        "interruption": components.interruption,
        "rejection": components.rejection,
        "delay": components.delay,
        "delay_score": finals.delay_score,
    }


def with_strict(official: Named, strict: Standings, field: Field, rules: Rules) -> Named:
    named = {}
    for scope, components in {OVERALL: strict.overall, **strict.languages}.items():
        arrays = name_components(components, field, rules)
        named[scope] = official[scope] | {f"strict_{key}": arrays[key] for key in arrays if key != "delay"}
    return named


def number(value: SupportsFloat) -> float | None:
    return None if isnan(value) else round(float(value), 9)


def standard_error(draws: Floats) -> float | None:
    defined = draws[~np.isnan(draws)]
    if len(defined) < (1 - MOST_UNDEFINED_DRAWS) * len(draws):
        return None
    return number(defined.std(ddof=1))


def standard_errors(draws: Floats) -> list[float | None]:
    """For each team. Only one with undefined draws needs to be taken alone."""
    errors = np.ascontiguousarray(draws.T).std(axis=1, ddof=1).tolist()
    return [standard_error(draws[:, team]) if isnan(error) else number(error) for team, error in enumerate(errors)]


def interval(value: float | None, error: float | None, column: Column) -> tuple[float | None, float | None]:
    if value is None or error is None:
        return None, None
    least, most = column.scale or (0, np.inf)
    return number(max(value - Z * error, least)), number(min(value + Z * error, most))


def compare_finals(finals: dict[str, float], draws: dict[str, Floats]) -> Iterator[Difference]:
    """Draws are paired, so what makes an item hard for both teams cancels."""
    for first, second in combinations(finals, 2):
        value = round(finals[first] - finals[second], 9)
        error = standard_error(draws[first] - draws[second]) if draws else None
        if error is None:
            yield Difference(first, second, value)
        else:
            p_value = 2 * NORMAL.cdf(-abs(value) / error) if error else float(value == 0)
            yield Difference(first, second, value, value - Z * error, value + Z * error, p_value)
