"""The paired difference between two teams in a diagnostic. Equation 2's own figures have their draws already."""

import warnings
from collections.abc import Sequence

import numpy as np

from scoring.aggregators.duplex.assessment import Assessment
from scoring.aggregators.duplex.counts import DIAGNOSTICS
from scoring.maths.duplex.standings import RESAMPLES, SEED
from scoring.maths.equation2 import Floats


def draw_diagnostic(key: str, strata: Sequence[Sequence[Assessment]]) -> Floats:
    """One team's diagnostic in each bootstrap draw. Strata of equal sizes get the same draws, so teams are paired."""
    diagnostic, generator = DIAGNOSTICS[key], np.random.RandomState(SEED)
    drawn = []
    for assessments in strata:
        values = np.array([diagnostic.value(each) for each in assessments], dtype=float)  # None becomes NaN.
        drawn.append(values[generator.randint(len(values), size=(RESAMPLES, max(len(values) - 1, 1)))])
    draws = np.concatenate(drawn, axis=1)
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # A draw may hold no value at all.
        if diagnostic.percentile is None:
            return np.asarray(100 * np.nanmean(draws, axis=1))
        return np.asarray(np.nanpercentile(draws, diagnostic.percentile, axis=1))
