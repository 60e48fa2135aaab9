"""The finals as they would be without each rater, and with every rater's bias removed."""

from collections.abc import Iterator

import numpy as np

from scoring.aggregators.base import RaterEffects
from scoring.aggregators.means.evidence import ItemIndex, Mask, Scores
from scoring.aggregators.results import FINAL, Results
from scoring.maths.intervals import NO_RATER, Floats, Ids, estimate_mean
from scoring.maths.raters import means_without_each_rater, remove_rater_bias

RatedTeam = tuple[dict[str, Scores], list[str]]  # its scores by dimension, and the raters whom they number


def measure_rater_effects(
    index: ItemIndex, rated_teams: dict[str, RatedTeam], panel: list[str], results: Results
) -> RaterEffects | None:
    """Only rated means move, so each final is shifted by their changes and nothing else is scored again."""
    finals = {s.team: value for s in results.standings if (value := s.figure(FINAL).value) is not None}
    parts = list(_rated_parts(index, results))
    if len(panel) < 2 or not finals or not parts:
        return None

    without = np.tile(np.array(list(finals.values()))[:, None], len(panel))
    unbiased = dict(finals)
    for weight, dimension, chosen in parts:
        values, teams, items, raters = _stack([rated_teams[team] for team in finals], panel, dimension, chosen)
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


def _rated_parts(index: ItemIndex, results: Results) -> Iterator[tuple[float, str, Mask]]:
    """The weight in the final, the dimension and the items of every mean that people give."""
    for column in results.columns:
        for key in column.dimensions if column.weight else ():
            if index.protocol.dimension(key).scored_by == "raters":
                weight = column.weight / len(column.dimensions) / len(results.languages)
                for language in results.languages:
                    yield weight, key, index.select(column, key, language)


def _stack(teams: list[RatedTeam], panel: list[str], dimension: str, chosen: Mask) -> tuple[Floats, Ids, Ids, Ids]:
    """The values, teams, items and raters of all the teams' scores. Raters are numbered by their place in `panel`."""
    scores = [own[dimension] for own, _ in teams]
    # NO_RATER is -1, so it picks the last entry and stays as it is.
    places = [np.array([*map(panel.index, raters), NO_RATER]) for _, raters in teams]
    items = np.concatenate([own.items for own in scores])
    rows = chosen[items]
    return (
        np.concatenate([own.values for own in scores])[rows],
        np.repeat(np.arange(len(teams)), [len(own.items) for own in scores])[rows],
        items[rows],
        np.concatenate([place[own.raters] for place, own in zip(places, scores, strict=True)])[rows],
    )
