"""All teams' figures from their item tallies: once as they are, or many times over resampled items."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from scoring.maths.duplex.languages import LanguageFigures, Scenario, score_language
from scoring.maths.equation2 import Components, Field, Finals, Floats, Rules, average_languages, score_finals

RESAMPLES = 1000
SEED = 2026

# For each language and scenario, an array whose last two axes are team and tally.
Strata = Mapping[str, Mapping[Scenario, Floats]]


@dataclass(frozen=True)
class Standings:
    languages: dict[str, LanguageFigures]
    overall: Components
    finals: Finals


def score_totals(totals: Strata, field: Field, rules: Rules, strict: bool = False) -> Standings:
    languages = {language: score_language(scenarios, rules, strict) for language, scenarios in totals.items()}
    overall = average_languages(list(languages.values()), rules)
    return Standings(languages, overall, score_finals(overall, field, rules))


def add_up(items: Strata) -> Strata:
    return {
        language: {scenario: tallies.sum(axis=0) for scenario, tallies in scenarios.items()}
        for language, scenarios in items.items()
    }


def score_officially(items: Strata, field: Field, rules: Rules) -> Standings:
    return score_totals(add_up(items), field, rules)


def score_strictly(items: Strata, field: Field, rules: Rules) -> Standings:
    """Silence fails the waiting scenarios, and nothing is rounded on the way."""
    return score_totals(add_up(items), field, replace(rules, rounds=False), strict=True)


def resample(items: Strata, resamples: int = RESAMPLES, seed: int = SEED) -> Strata:
    """Bootstrap totals, with the draws on the first axis: items within language and scenario, alike for all teams."""
    sizes = tuple(len(tallies) for scenarios in items.values() for tallies in scenarios.values())
    draws = iter(_draw_items(sizes, resamples, seed))
    return {
        language: {scenario: _add_up_drawn(tallies, next(draws)) for scenario, tallies in scenarios.items()}
        for language, scenarios in items.items()
    }


@lru_cache(maxsize=4)
def _draw_items(sizes: tuple[int, ...], resamples: int, seed: int) -> list[np.ndarray]:
    """For each stratum, how often each draw takes each item. That is the same whatever the evidence."""
    generator = np.random.RandomState(seed)  # NumPy keeps this stream for good, so releases verify in later versions
    strata = []
    for count in sizes:
        # Drawing one item fewer than there are (Rao and Wu) keeps the variance unbiased in small scenarios.
        picks = generator.randint(count, size=(resamples, max(count - 1, 1)), dtype=np.int64)
        cells = picks + count * np.arange(resamples)[:, None]
        times_drawn = np.bincount(cells.ravel(), minlength=resamples * count).reshape(resamples, count)
        strata.append(times_drawn.astype(np.min_scalar_type(times_drawn.max())))
    return strata


def _add_up_drawn(tallies: Floats, times_drawn: np.ndarray) -> Floats:
    totals = np.zeros((tallies.shape[2], len(times_drawn), tallies.shape[1]))  # so that each tally lies in one piece
    used = np.flatnonzero(tallies.any(axis=(0, 1)))  # Most scenarios have no latencies.
    products = times_drawn.astype(float) @ tallies[:, :, used].reshape(len(tallies), -1)
    by_draw = np.moveaxis(totals, 0, -1)
    by_draw[:, :, used] = products.reshape(*by_draw.shape[:2], len(used))
    return by_draw


def score_resampled(totals: Strata, field: Field, rules: Rules, strict: bool = False) -> Standings:
    """Unrounded figures for each draw. Unless pinned, the anchors are found anew in each: they are estimates too."""
    return score_totals(totals, field, replace(rules, rounds=False), strict)
