"""What a process has read of a study's ratings and assignments, so that it need read only the rows that are new.

Triggers keep a revision for each block of a study's ids. Rows are read in parts, which are runs of blocks, and a part
is read again when any of its revisions has moved. So a correction, a deletion, a write by another process and an id
that commits after a higher one are all seen. What comes from here is shared between requests, and must not be changed.
"""

from bisect import bisect_right
from collections.abc import Callable, Hashable, Sequence
from functools import lru_cache
from typing import Any, TypeVar

import numpy as np
from django.db.models import Expression, F, Max, QuerySet
from numpy.typing import NDArray

from annotation.domain.ratings import read_scores
from annotation.models import Assignment, Rating, Study
from challenge.protocol import Dimension
from challenge.storage.consistency import consistent_read
from challenge.storage.revisions import Scope, Watch, read_tokens

BLOCK = 1024
KEPT_STUDIES = 4
_BLOCKS_IN_STUDY = 1 << 32  # A revision's key holds the study and the block.
_SCOPES = {Rating: Scope.RATING_ROWS, Assignment: Scope.ASSIGNMENT_ROWS}

Value = TypeVar("Value")
Columns = tuple[NDArray[np.float64], NDArray[np.int64]]  # scores, and the other columns beside them

BLOCK_WATCHES = [
    Watch(model, scope, f"{{row}}.study_id * {_BLOCKS_IN_STUDY} + {{row}}.id / {BLOCK}")
    for model, scope in _SCOPES.items()
]


@consistent_read()
def read_in_parts(
    study: Study, model: type[Rating | Assignment], name: Hashable, read: Callable[[QuerySet[Any]], Value]
) -> list[Value]:
    """What `read` makes of each part of the study's rows, by rising id. It must depend on them and on `name` alone."""
    first = study.pk * _BLOCKS_IN_STUDY
    installation, tokens = read_tokens(_SCOPES[model], first, first + _BLOCKS_IN_STUDY)
    entries = _entries(study.pk)
    kept = entries.get((model, name), {})
    # The last part is the one that changes. It reaches a block back, as people correct what they have just rated.
    newest = (model.objects.aggregate(id=Max("pk"))["id"] or 0) // BLOCK
    starts = sorted({0, max(newest - 1, 0), *kept})
    by_part: list[set[Hashable]] = [set() for _ in starts]
    for key, token in tokens:
        by_part[bisect_right(starts, key - first) - 1].add(token)

    parts = {}
    for start, stop, own in zip(starts, [*starts[1:], _BLOCKS_IN_STUDY], by_part, strict=True):
        revision = installation, stop, own
        is_current = start in kept and kept[start][0] == revision
        parts[start] = kept[start] if is_current else (revision, read(_rows(model, study, start, stop)))
    entries[model, name] = parts
    return [value for _, value in parts.values()]


def current_scores(
    study: Study, dimensions: Sequence[Dimension], kinds: Sequence[str], *columns: str | Expression
) -> list[Columns]:
    """For each dimension, `read_scores` of the ratings that are not superseded, by the first column and then id."""

    def read(rows: QuerySet[Rating]) -> list[Columns]:
        ratings = rows.filter(kind__in=kinds, current=True)
        return [_read_in_order(ratings, dimension, columns) for dimension in dimensions]

    scales = tuple((dimension.key, *dimension.values) for dimension in dimensions)
    parts = read_in_parts(study, Rating, (scales, tuple(kinds), columns), read)
    return [_merge(pieces) for pieces in zip(*parts, strict=True)]


def forget_rows() -> None:
    _entries.cache_clear()


@lru_cache(maxsize=KEPT_STUDIES)
def _entries(study: int) -> dict[Hashable, dict[int, tuple[object, Any]]]:
    """For each name, a revision and a value by the first block of each part."""
    return {}


def _rows(model: type[Rating | Assignment], study: Study, start: int, stop: int) -> QuerySet[Any]:
    rows = model.objects.filter(pk__lt=stop * BLOCK)
    if not start:
        # The index that holds all that is read of an assignment begins with its rater.
        by_rater = {"rater__in": study.challenge.raters.all()} if model is Assignment else {}
        return rows.filter(study=study, **by_rater)
    # Told the study outright, SQLite would go through all its rows and not these few.
    return rows.filter(pk__gte=start * BLOCK).alias(owner=F("study") + 0).filter(owner=study.pk)


def _read_in_order(ratings: QuerySet[Rating], dimension: Dimension, columns: Sequence[str | Expression]) -> Columns:
    scores, table = read_scores(ratings, dimension, *columns, *([] if columns[0] == "id" else ["id"]))
    order = np.argsort(table[0], kind="stable") if columns[0] == "id" else np.lexsort([table[-1], table[0]])
    return scores[order], table[: len(columns)].take(order, axis=1)


def _merge(pieces: Sequence[Columns]) -> Columns:
    scores, columns = (np.concatenate(arrays, axis=-1) for arrays in zip(*pieces, strict=True))
    if (columns[0, :-1] <= columns[0, 1:]).all():
        return scores, columns
    order = np.argsort(columns[0], kind="stable")
    return scores[order], columns.take(order, axis=1)
