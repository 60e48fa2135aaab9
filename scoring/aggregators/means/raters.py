"""The finals as they would be without each rater, and with every rater's bias removed."""

from collections.abc import Iterator

import numpy as np

from scoring.aggregators.base import RaterEffects
from scoring.aggregators.means.evidence import Evidence, Mask
from scoring.aggregators.results import FINAL, Results
from scoring.maths.intervals import NO_RATER, Floats, Ids, estimate_mean
from scoring.maths.raters import means_without_each_rater, remove_rater_bias


def measure_rater_effects(evidence: Evidence, results: Results) -> RaterEffects | None:
    """Only rated means move, so each final is shifted by their changes and nothing else is scored again."""
    finals = {s.team: value for s in results.standings if (value := s.figure(FINAL).value) is not None}
    parts = list(_rated_parts(evidence, results))
    if len(evidence.raters) < 2 or not finals or not parts:
        return None

    without = np.tile(np.array(list(finals.values()))[:, None], len(evidence.raters))
    unbiased = dict(finals)
    for weight, dimension, chosen in parts:
        values, teams, items, raters = _stack(evidence, list(finals), dimension, chosen)
        rated = raters != NO_RATER
        levelled = values.copy()
        if rated.any():
            levelled[rated] = remove_rater_bias(values[rated], teams[rated], items[rated], raters[rated])
        for number, team in enumerate(finals):
            own = teams == number
            mean, levelled_mean = (
                float(estimate_mean(scores[own], items[own], raters[own], errors=False).value)
                for scores in (values, levelled)
            )
            others = means_without_each_rater(values[own], items[own], raters[own], len(evidence.raters))
            without[number] += weight * (others - mean)
            unbiased[team] += weight * (levelled_mean - mean)

    by_rater = {
        rater: dict(zip(finals, without[:, number].tolist(), strict=True))
        for rater, number in evidence.raters.items()
        if not np.isnan(without[:, number]).any()
    }
    return RaterEffects(by_rater, unbiased)


def _rated_parts(evidence: Evidence, results: Results) -> Iterator[tuple[float, str, Mask]]:
    """The weight in the final, the dimension and the items of every mean that people give."""
    for column in results.columns:
        for key in column.dimensions if column.weight else ():
            if evidence.protocol.dimension(key).scored_by == "raters":
                weight = column.weight / len(column.dimensions) / len(results.languages)
                for language in results.languages:
                    yield weight, key, evidence.select(column, key, language)


def _stack(evidence: Evidence, teams: list[str], dimension: str, chosen: Mask) -> tuple[Floats, Ids, Ids, Ids]:
    scores = [evidence.scores[team, dimension] for team in teams]
    items = np.concatenate([own.items for own in scores])
    rows = chosen[items]
    return (
        np.concatenate([own.values for own in scores])[rows],
        np.repeat(np.arange(len(teams)), [len(own.items) for own in scores])[rows],
        items[rows],
        np.concatenate([own.raters for own in scores])[rows],
    )
