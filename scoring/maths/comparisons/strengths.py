"""One strength for each system, fitted to all pairs, with errors that allow for shared raters and items."""

from dataclasses import dataclass

import numpy as np

from annotation.maths.groups import number_groups
from scoring.maths.intervals import Floats, Ids, Interval

MOST_STEPS = 200
TOLERANCE = 1e-11
NO_VARIANCE = 1e-16


@dataclass(frozen=True)
class Strengths:
    """By the number of each system, with mean 0."""

    values: Floats
    covariances: tuple[Floats, Floats, Floats]  # clustered by rater, by item, and by rater and item
    clusters: Ids  # for each system, the smaller of the counts of raters and items that met it

    def interval(self, system: int, less: int | None = None) -> Interval | None:
        """Of one strength, or of its lead over another. None with one rater or one item, or where nothing varies."""
        if less is None:
            value, clusters = self.values[system], self.clusters[system]
            rater, item, cell = (v[system, system] for v in self.covariances)
        else:
            value, clusters = self.values[system] - self.values[less], min(self.clusters[system], self.clusters[less])
            rater, item, cell = (v[system, system] + v[less, less] - 2 * v[system, less] for v in self.covariances)
        variance = max(rater + item - cell, rater, item)
        if clusters < 2 or variance < NO_VARIANCE:
            return None
        return Interval(float(value), float(variance) ** 0.5, int(clusters) - 1)


def count_wins(first: Ids, second: Ids, results: Floats) -> Floats:
    """How often each row's system beat each column's. A result is 1 if the first won, 0.5 for a tie and else 0."""
    size = int(max(first.max(), second.max())) + 1
    wins = np.zeros((size, size))
    np.add.at(wins, (first, second), results)
    np.add.at(wins, (second, first), 1 - results)
    return wins


def count_meetings(first: Ids, second: Ids) -> Floats:
    return 2 * count_wins(first, second, np.full(len(first), 0.5))


def find_unbeaten(wins: Floats) -> list[int]:
    """The smallest group of systems that never lost or tied against the rest. Strengths exist only if there is none."""
    from scipy.sparse.csgraph import connected_components

    count, groups = connected_components(wins > 0, connection="strong")
    if count == 1:
        return []
    winners, losers = np.nonzero(wins)
    beaten = set(groups[losers[groups[winners] != groups[losers]]])
    return min((np.flatnonzero(groups == group).tolist() for group in range(count) if group not in beaten), key=len)


def fit_strengths(first: Ids, second: Ids, results: Floats, raters: Ids, items: Ids) -> Strengths | None:
    """Bradley-Terry's, as natural logs, or None where they do not exist. Systems are numbered from 0 with no gaps."""
    wins = count_wins(first, second, results)
    if find_unbeaten(wins):
        return None
    values = _maximise(wins)
    residuals = results - _chances(values)[first, second]
    return _with_errors(values, _inverse_information(wins, values), first, second, residuals, raters, items)


def fit_margins(first: Ids, second: Ids, margins: Floats, raters: Ids, items: Ids) -> Strengths | None:
    """Strengths whose differences are closest to the first side's margins. None if some systems never met the rest."""
    meetings = count_meetings(first, second)
    if find_unbeaten(meetings):
        return None
    inverse, size = _inverse_laplacian(meetings), len(meetings)
    values = inverse @ (np.bincount(first, margins, size) - np.bincount(second, margins, size))
    return _with_errors(values, inverse, first, second, margins - values[first] + values[second], raters, items)


def _with_errors(
    values: Floats, inverse: Floats, first: Ids, second: Ids, residuals: Floats, raters: Ids, items: Ids
) -> Strengths:
    size = len(values)
    cells = raters * (items.max() + 1) + items
    by_rater, by_item, by_cell = (
        inverse @ _scatter(groups, first, second, residuals, size) @ inverse for groups in (raters, items, cells)
    )
    clusters = np.minimum(*(_count_met(groups, first, second, size) for groups in (raters, items)))
    return Strengths(values, (by_rater, by_item, by_cell), clusters)


def _chances(values: Floats) -> Floats:
    return (1 + np.tanh(np.subtract.outer(values, values) / 2)) / 2


def _log_likelihood(wins: Floats, values: Floats) -> float:
    return -float((wins * np.logaddexp(0, -np.subtract.outer(values, values))).sum())


def _inverse_information(wins: Floats, values: Floats) -> Floats:
    chances = _chances(values)
    return _inverse_laplacian((wins + wins.T) * chances * chances.T)


def _inverse_laplacian(weights: Floats) -> Floats:
    """Only differences are determined, so this is the inverse among strengths with mean 0."""
    level = 1 / len(weights)
    return (np.linalg.inv(np.diag(weights.sum(axis=1)) - weights + level) - level).astype(np.float64)


def _maximise(wins: Floats) -> Floats:
    """Newton's method. A step that overshoots is halved."""
    values = np.zeros(len(wins))
    for _ in range(MOST_STEPS):
        step = _inverse_information(wins, values) @ (wins - (wins + wins.T) * _chances(values)).sum(axis=1)
        floor = _log_likelihood(wins, values) * (1 + TOLERANCE)
        while _log_likelihood(wins, values + step) < floor:
            step /= 2
        values += step
        if np.abs(step).max() < TOLERANCE:
            break
    return values - values.mean()


def _scatter(groups: Ids, first: Ids, second: Ids, residuals: Floats, size: int) -> Floats:
    from scipy.sparse import csr_array

    groups = number_groups(groups)
    count = int(groups.max()) + 1
    places = (np.tile(groups, 2), np.concatenate([first, second]))
    sums = csr_array((np.concatenate([residuals, -residuals]), places), shape=(count, size))
    scatter: Floats = (sums.T @ sums).toarray() * count / max(count - 1, 1)
    return scatter


def _count_met(groups: Ids, first: Ids, second: Ids, size: int) -> Ids:
    met = np.unique(np.concatenate([groups * size + first, groups * size + second]))
    return np.bincount(met % size, minlength=size)
