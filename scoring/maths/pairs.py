"""The errors of the differences between all pairs of estimates at once.

They are those that `Estimate.__sub__` gives pair by pair, which for a hundred teams would take seconds.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from scoring.maths.intervals import Errors, Floats, Totals

COLUMNS_AT_ONCE = 8192  # A crowd's cells are as many as its ratings, and one table of them all would be huge.


class PairErrors(NamedTuple):
    """An entry for each pair, in the order of `itertools.combinations`."""

    standard_errors: Floats
    degrees_of_freedom: Floats


def subtract_pairs(errors: Sequence[Errors]) -> PairErrors:
    """Items and raters must be numbered alike in all."""
    first, second = np.triu_indices(len(errors), 1)
    by_item, items = _table([each.by_item for each in errors])
    by_rater, raters = _table([each.by_rater for each in errors])
    item_counts, rater_counts = (_in_either(present @ present.T)[first, second] for present in (items, raters))
    item = _clustered(_squared_gaps(by_item), item_counts)

    sums = by_rater.sum(axis=1)
    squares = _squared_gaps(by_rater) - (sums[first] - sums[second]) ** 2 / np.maximum(rater_counts, 1)
    rater = squares.clip(0) * (rater_counts - 1).clip(0) / np.maximum(rater_counts, 1)

    products, shared = _products([each.by_cell for each in errors])
    # Rounding in this difference of products does no harm, as the variance lies between two of the exact parts.
    squares = (np.add.outer(products.diagonal(), products.diagonal()) - 2 * products)[first, second]
    cell = _clustered(squares.clip(0), _in_either(shared)[first, second])

    workloads, _ = _table([each.workloads for each in errors])
    ratings, products = workloads.sum(axis=1), workloads @ workloads.T
    squares = (np.add.outer(products.diagonal(), products.diagonal()) + 2 * products)[first, second]
    effective = (ratings[first] + ratings[second]) ** 2 / np.maximum(squares, 1)
    freedom = np.where(squares > 0, np.minimum(effective, item_counts), item_counts) - 1
    return PairErrors(np.sqrt(np.maximum.reduce([rater + item - cell, rater, item])), freedom)


def _table(totals: Sequence[Totals]) -> tuple[Floats, Floats]:
    """The sums, with a row for each of the totals and a column for each group, and ones where a group is present."""
    sums, present = np.zeros((2, len(totals), max(each.groups.max(initial=-1) for each in totals) + 1))
    for row, each in enumerate(totals):
        sums[row, each.groups], present[row, each.groups] = each.sums, 1
    return sums, present


def _products(totals: Sequence[Totals]) -> tuple[Floats, Floats]:
    """For every two of the totals, the sum of the products of their sums, and how many groups they share."""
    groups = np.concatenate([each.groups for each in totals])
    order = np.argsort(groups)
    columns = np.cumsum(np.diff(groups[order], prepend=-1) > 0) - 1
    rows = np.repeat(np.arange(len(totals)), [len(each.groups) for each in totals])[order]
    values = np.concatenate([each.sums for each in totals])[order]
    products, shared = np.zeros((2, len(totals), len(totals)))
    for start in range(0, columns.max(initial=-1) + 1, COLUMNS_AT_ONCE):
        own = slice(*np.searchsorted(columns, [start, start + COLUMNS_AT_ONCE]))
        places = rows[own], columns[own] - start
        sums, present = np.zeros((2, len(totals), places[1][-1] + 1))
        sums[places], present[places] = values[own], 1
        products += sums @ sums.T
        shared += present @ present.T
    return products, shared


def _squared_gaps(table: Floats) -> Floats:
    """For each pair of rows. They are subtracted first, so that two teams with the same scores get exactly 0."""
    gaps = (table[row + 1 :] - table[row] for row in range(len(table)))
    return np.concatenate([np.einsum("ij,ij->i", each, each) for each in gaps])


def _in_either(shared: Floats) -> Floats:
    counts: Floats = np.add.outer(shared.diagonal(), shared.diagonal()) - shared
    return counts


def _clustered(squares: Floats, counts: Floats) -> Floats:
    return np.where(counts > 1, counts / np.maximum(counts - 1, 1) * squares, 0)
