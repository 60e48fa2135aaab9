"""Sums and means by group, where a group is a whole number from 0."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]


def number_groups(labels: ArrayLike) -> Indices:
    """Replace labels of any kind by 0, 1, 2... in sorted order."""
    labels = np.asarray(labels)
    if labels.dtype == np.intp and len(labels) and 0 <= labels.min() <= labels.max() < len(labels):
        numbers: Indices = np.cumsum(np.bincount(labels) > 0) - 1  # Counting is ten times quicker than sorting.
        return numbers[labels]
    return np.unique(labels, return_inverse=True)[1]


def count_groups(groups: Indices) -> tuple[Indices, Indices]:
    """The groups that occur, in order, and the size of each."""
    if groups.max(initial=0) > 4 * len(groups):
        return np.unique(groups, return_counts=True)
    sizes = np.bincount(groups)
    present = np.flatnonzero(sizes > 0)
    return present, sizes[present]


def count_up_to(bounds: Floats, values: Floats) -> Indices:
    """For each value, how many of the sorted bounds it reaches."""
    if len(bounds) > 16:
        return np.searchsorted(bounds, values, side="right")
    counts = np.zeros(len(values), dtype=np.uint8)  # With a scale's few levels, this is ten times quicker.
    for bound in bounds:
        counts += values >= bound
    return counts.astype(np.intp)


def find_places(known: Indices, ids: Indices) -> Indices:
    """The place of each id among the `known` ones, or -1. Ids are those of rows, so a table for them is small."""
    if not len(known):
        return np.full(len(ids), -1)
    before = known.min() - 1
    places = np.full(known.max() - before + 2, -1)  # Ids beyond either end are clipped to it.
    places[known - before] = np.arange(len(known))
    return places.take(ids - before, mode="clip")


def sum_by(groups: Indices, values: NDArray[Any], size: int = 0) -> Floats:
    return np.bincount(groups, weights=values, minlength=size).astype(np.float64, copy=False)


def divide(numerator: ArrayLike, denominator: ArrayLike, otherwise: float = np.nan) -> Floats:
    """Divide where the denominator is above zero."""
    top, bottom = np.asarray(numerator, dtype=float), np.asarray(denominator, dtype=float)
    quotient = np.full(np.broadcast(top, bottom).shape, otherwise, dtype=float)
    np.divide(top, bottom, out=quotient, where=bottom > 0)
    return quotient


def mean_by(groups: Indices, values: NDArray[Any], size: int = 0) -> Floats:
    """The mean of each group; NaN for an empty one."""
    return divide(sum_by(groups, values, size), np.bincount(groups, minlength=size))


def squares_by(groups: Indices, values: Floats, size: int = 0) -> Floats:
    """Each group's sum of squared distances from its own mean."""
    return sum_by(groups, (values - mean_by(groups, values, size)[groups]) ** 2, size)


def defined(value: float) -> float | None:
    return float(value) if np.isfinite(value) else None
