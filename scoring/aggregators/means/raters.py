"""The finals as they would be without each rater, and with every rater's bias removed."""

from collections.abc import Iterator

import numpy as np

from scoring.aggregators.base import RaterEffects
from scoring.aggregators.means.evidence import Evidence, Mask
from scoring.aggregators.results import FINAL, Results
from scoring.maths.intervals import NO_RATER, Floats, Ids, estimate_mean
from scoring.maths.raters import means_without_each_rater, remove_rater_bias


def measure_rater_effects(evidence: Evidence, panel: list[str], results: Results) -> RaterEffects | None:
    """Only rated means move, so each final is shifted by their changes and nothing else is scored again."""
    finals = {s.team: value for s in results.standings if (value := s.figure(FINAL).value) is not None}
    parts = list(_rated_parts(evidence, results))
    if len(panel) < 2 or not finals or not parts:
        return None

    without = np.tile(np.array(list(finals.values()))[:, None], len(panel))
    unbiased = dict(finals)
    for weight, dimension, chosen in parts:
        values, teams, items, raters = _stack(evidence, panel, list(finals), dimension, chosen)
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
            others = means_without_each_rater(values[own], items[own], raters[own], len(panel))
            without[number] += weight * (others - mean)
            unbiased[team] += weight * (levelled_mean - mean)

    by_rater = {
        rater: dict(zip(finals, without[:, number].tolist(), strict=True))
        for number, rater in enumerate(panel)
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


def _stack(
    evidence: Evidence, panel: list[str], teams: list[str], dimension: str, chosen: Mask
) -> tuple[Floats, Ids, Ids, Ids]:
    """The values, teams, items and raters of all the teams' scores. Raters are numbered by their place in `panel`."""
    scores = [evidence.scores[team, dimension] for team in teams]
    # NO_RATER is -1, so it picks the last entry and stays as it is.
    places = [np.array([*map(panel.index, evidence.raters[team]), NO_RATER]) for team in teams]
    items = np.concatenate([own.items for own in scores])
    rows = chosen[items]
    return (
        np.concatenate([own.values for own in scores])[rows],
        np.repeat(np.arange(len(teams)), [len(own.items) for own in scores])[rows],
        items[rows],
        np.concatenate([place[own.raters] for place, own in zip(places, scores, strict=True)])[rows],
    )
