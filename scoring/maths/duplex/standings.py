"""All teams' figures from their item tallies: once as they are, or many times over resampled items."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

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
    generator = np.random.RandomState(seed)  # NumPy keeps this stream for good, so releases verify in later versions
    return {
        language: {
            scenario: _resample_stratum(tallies, resamples, generator) for scenario, tallies in scenarios.items()
        }
        for language, scenarios in items.items()
    }


def _resample_stratum(tallies: Floats, resamples: int, generator: np.random.RandomState) -> Floats:
    count = len(tallies)
    # Drawing one item fewer than there are (Rao and Wu) keeps the variance unbiased in small scenarios.
    picks = generator.randint(count, size=(resamples, max(count - 1, 1)), dtype=np.int64)
    cells = picks + count * np.arange(resamples)[:, None]
    times_drawn = np.bincount(cells.ravel(), minlength=resamples * count).reshape(resamples, count)
    totals = times_drawn.astype(float) @ tallies.reshape(count, -1)
    return totals.reshape(resamples, *tallies.shape[1:])


def score_resampled(totals: Strata, field: Field, rules: Rules, strict: bool = False) -> Standings:
    """Unrounded figures for each draw. Unless pinned, the anchors are found anew in each: they are estimates too."""
    return score_totals(totals, field, replace(rules, rounds=False), strict)
